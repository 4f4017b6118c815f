functor WeftMonoVectorFn (type elem) : MONO_VECTOR =
struct
  open Vector

  type elem = elem
  type vector = elem vector
end

functor WeftMonoVectorSliceFn (type elem) : MONO_VECTOR_SLICE =
struct
  open VectorSlice

  type elem = elem
  type vector = elem vector
  type slice = elem slice
end

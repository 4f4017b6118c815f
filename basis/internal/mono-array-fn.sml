functor WeftMonoArrayFn (type elem) : MONO_ARRAY =
struct
  open Array

  type elem = elem
  type vector = elem vector
  type array = elem array
end

functor WeftMonoArraySliceFn (type elem) : MONO_ARRAY_SLICE =
struct
  open ArraySlice

  type elem = elem
  type vector = elem vector
  type array = elem array
  type slice = elem slice
  type vector_slice = elem VectorSlice.slice
end

structure VectorSlice : VECTOR_SLICE =
struct
  open WeftVectorSlice

  structure Traverse =
    WeftTraverseFn
      (type 'a t = 'a slice
       type 'a base = 'a vector
       val window = window)
  open Traverse

  fun vector slice = WeftVector.extract (window slice)
  fun concat slices = WeftVector.concatWindows window slices
end

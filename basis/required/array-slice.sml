structure ArraySlice : ARRAY_SLICE =
struct
  open WeftIndex WeftArraySlice
  structure A = WeftArray

  structure Traverse =
    WeftTraverseFn
      (type 'a t = 'a slice
       type 'a base = 'a array
       val window = window)
  open Traverse

  fun update (slice, i, x) =
    let
      val (a, start, count) = window slice
      val i = fromInt i
    in
      if below (i, count) then A.update (a, start + i, x) else raise Subscript
    end

  fun vector slice = A.toVector (window slice)

  fun copy {src, dst, di} = WeftChecked.copy A.copy (window src, dst, di)
  fun copyVec {src, dst, di} = WeftChecked.copy A.copyVector (WeftVectorSlice.window src, dst, di)

  fun modifyi f slice = A.modify (fn (i, x) => f (toInt i, x)) (window slice)
  fun modify f slice = A.modify (fn (_, x) => f x) (window slice)
end

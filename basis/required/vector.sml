structure Vector : VECTOR =
struct
  type 'a vector = 'a vector

  structure Traverse =
    WeftTraverseFn
      (type 'a t = 'a vector
       type 'a base = 'a vector
       val window = WeftVector.window)
  open Traverse

  val maxLen = WeftIndex.toInt (WeftIndex.maxLength ())
  val length = WeftChecked.vectorLength
  val sub = WeftChecked.vectorSub
  val fromList = WeftVector.fromList
  val concat = WeftVector.concat

  fun tabulate (n, f) = WeftVector.tabulate (WeftIndex.fromInt n, fn i => f (WeftIndex.toInt i))

  fun update (v, i, x) =
    let val a = WeftArray.alloc (WeftVector.length v)
    in
      WeftArray.copyVector (a, 0, v, 0, WeftVector.length v);
      WeftChecked.update (a, i, x);
      WeftArray.freeze a
    end
end

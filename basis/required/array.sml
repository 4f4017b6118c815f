structure Array : ARRAY =
struct
  type 'a array = 'a array
  type 'a vector = 'a vector

  structure A = WeftArray

  fun window a = (a, 0 : int64, A.length a)

  structure Traverse =
    WeftTraverseFn
      (type 'a t = 'a array
       type 'a base = 'a array
       val window = window)
  open Traverse

  val maxLen = WeftIndex.toInt (WeftIndex.maxLength ())
  val length = WeftChecked.arrayLength
  val sub = WeftChecked.arraySub
  val update = WeftChecked.update
  val fromList = A.fromList

  fun array (n, x) = A.filled (WeftIndex.fromInt n, x)
  fun tabulate (n, f) = WeftVector.tabulateArray (WeftIndex.fromInt n, fn i => f (WeftIndex.toInt i))
  fun vector a = A.toVector (window a)

  fun copy {src, dst, di} = WeftChecked.copy A.copy (window src, dst, di)
  fun copyVec {src, dst, di} = WeftChecked.copy A.copyVector (WeftVector.window src, dst, di)

  fun modifyi f a = A.modify (fn (i, x) => f (WeftIndex.toInt i, x)) (window a)
  fun modify f a = A.modify (fn (_, x) => f x) (window a)
end

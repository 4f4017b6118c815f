(* The files of this folder see the Basis Library, not each other. `div` and `mod` are built in. *)
type long = int64
type float = real32
type double = real64

structure Int =
struct
  open Int
  val toString = WeftManticoreText.int
  val op div = quot
  val op mod = rem
  val toLong = Int64.fromInt
  val toFloat = Real32.fromInt
  val toDouble = Real64.fromInt
end

structure Long =
struct
  open Int64
  type long = int64
  val toString = WeftManticoreText.long
  val op div = quot
  val op mod = rem
end

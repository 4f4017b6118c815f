signature PACK_REAL =
sig
  type real
  val bytesPerElem : int
  val isBigEndian : bool
  val toBytes : real -> word8 vector
  val fromBytes : word8 vector -> real
  val subVec : word8 vector * int -> real
  val subArr : word8 array * int -> real
  val update : word8 array * int * real -> unit
end

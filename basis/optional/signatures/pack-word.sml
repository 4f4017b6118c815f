signature PACK_WORD =
sig
  val bytesPerElem : int
  val isBigEndian : bool
  val subVec : word8 vector * int -> word64
  val subVecX : word8 vector * int -> word64
  val subArr : word8 array * int -> word64
  val subArrX : word8 array * int -> word64
  val update : word8 array * int * word64 -> unit
end

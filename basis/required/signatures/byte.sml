signature BYTE =
sig
  val byteToChar : word8 -> char
  val charToByte : char -> word8
  val bytesToString : word8 vector -> string
  val stringToBytes : string -> word8 vector
  val unpackStringVec : word8 WeftVectorSlice.slice -> string
  val unpackString : word8 WeftArraySlice.slice -> string
  val packString : word8 array * int * substring -> unit
end

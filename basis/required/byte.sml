structure Byte : BYTE =
struct
  val byteToChar = _prim "convert" : word8 -> char;
  val charToByte = _prim "convert" : char -> word8;
  val bytesToString = _prim "cast" : word8 vector -> string;
  val stringToBytes = _prim "cast" : string -> word8 vector;

  fun unpackStringVec slice = bytesToString (WeftVector.extract (WeftVectorSlice.window slice))
  fun unpackString slice = bytesToString (WeftArray.toVector (WeftArraySlice.window slice))

  fun packString (bytes, at, substring) =
    let val (s, start, count) = WeftVectorSlice.window substring
    in WeftChecked.copy WeftArray.copyVector ((stringToBytes s, start, count), bytes, at) end
end

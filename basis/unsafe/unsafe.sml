(* Indexing with no bounds check, and arrays whose elements must be written before they are read. *)
structure Unsafe : UNSAFE =
struct
  structure Array = WeftUnsafeArray
  structure Vector = WeftUnsafeVector

  structure BoolArray = WeftUnsafeArrayFn (type elem = bool)
  structure BoolVector = WeftUnsafeVectorFn (type elem = bool)
  structure CharArray = WeftUnsafeArrayFn (type elem = char)
  structure CharVector = WeftUnsafeVectorFn (type elem = char)
  structure IntArray = WeftUnsafeArrayFn (type elem = int)
  structure IntVector = WeftUnsafeVectorFn (type elem = int)
  structure Int8Array = WeftUnsafeArrayFn (type elem = int8)
  structure Int8Vector = WeftUnsafeVectorFn (type elem = int8)
  structure Int16Array = WeftUnsafeArrayFn (type elem = int16)
  structure Int16Vector = WeftUnsafeVectorFn (type elem = int16)
  structure Int32Array = WeftUnsafeArrayFn (type elem = int32)
  structure Int32Vector = WeftUnsafeVectorFn (type elem = int32)
  structure Int64Array = WeftUnsafeArrayFn (type elem = int64)
  structure Int64Vector = WeftUnsafeVectorFn (type elem = int64)
  structure IntInfArray = WeftUnsafeArrayFn (type elem = intinf)
  structure IntInfVector = WeftUnsafeVectorFn (type elem = intinf)
  structure LargeIntArray = WeftUnsafeArrayFn (type elem = intinf)
  structure LargeIntVector = WeftUnsafeVectorFn (type elem = intinf)
  structure WordArray = WeftUnsafeArrayFn (type elem = word)
  structure WordVector = WeftUnsafeVectorFn (type elem = word)
  structure Word8Array = WeftUnsafeArrayFn (type elem = word8)
  structure Word8Vector = WeftUnsafeVectorFn (type elem = word8)
  structure Word16Array = WeftUnsafeArrayFn (type elem = word16)
  structure Word16Vector = WeftUnsafeVectorFn (type elem = word16)
  structure Word32Array = WeftUnsafeArrayFn (type elem = word32)
  structure Word32Vector = WeftUnsafeVectorFn (type elem = word32)
  structure Word64Array = WeftUnsafeArrayFn (type elem = word64)
  structure Word64Vector = WeftUnsafeVectorFn (type elem = word64)
  structure LargeWordArray = WeftUnsafeArrayFn (type elem = word64)
  structure LargeWordVector = WeftUnsafeVectorFn (type elem = word64)
  structure RealArray = WeftUnsafeArrayFn (type elem = real)
  structure RealVector = WeftUnsafeVectorFn (type elem = real)
  structure Real32Array = WeftUnsafeArrayFn (type elem = real32)
  structure Real32Vector = WeftUnsafeVectorFn (type elem = real32)
  structure Real64Array = WeftUnsafeArrayFn (type elem = real64)
  structure Real64Vector = WeftUnsafeVectorFn (type elem = real64)
  structure LargeRealArray = WeftUnsafeArrayFn (type elem = real64)
  structure LargeRealVector = WeftUnsafeVectorFn (type elem = real64)

  structure PackWord8Big =
    WeftPackWordFn (type t = word8 val isBigEndian = true val checked = false)
  structure PackWord8Little =
    WeftPackWordFn (type t = word8 val isBigEndian = false val checked = false)
  structure PackWord16Big =
    WeftPackWordFn (type t = word16 val isBigEndian = true val checked = false)
  structure PackWord16Little =
    WeftPackWordFn (type t = word16 val isBigEndian = false val checked = false)
  structure PackWord32Big =
    WeftPackWordFn (type t = word32 val isBigEndian = true val checked = false)
  structure PackWord32Little =
    WeftPackWordFn (type t = word32 val isBigEndian = false val checked = false)
  structure PackWord64Big =
    WeftPackWordFn (type t = word64 val isBigEndian = true val checked = false)
  structure PackWord64Little =
    WeftPackWordFn (type t = word64 val isBigEndian = false val checked = false)

  structure PackReals = WeftPackRealsFn (val checked = false)
  open PackReals
end

structure PackWord8Big =
  WeftPackWordFn (type t = word8 val isBigEndian = true val checked = true)
structure PackWord8Little =
  WeftPackWordFn (type t = word8 val isBigEndian = false val checked = true)
structure PackWord16Big =
  WeftPackWordFn (type t = word16 val isBigEndian = true val checked = true)
structure PackWord16Little =
  WeftPackWordFn (type t = word16 val isBigEndian = false val checked = true)
structure PackWord32Big =
  WeftPackWordFn (type t = word32 val isBigEndian = true val checked = true)
structure PackWord32Little =
  WeftPackWordFn (type t = word32 val isBigEndian = false val checked = true)
structure PackWord64Big =
  WeftPackWordFn (type t = word64 val isBigEndian = true val checked = true)
structure PackWord64Little =
  WeftPackWordFn (type t = word64 val isBigEndian = false val checked = true)

structure PackRealBig =
  WeftPackRealFn
    (type t = real structure Single = PackWord32Big structure Double = PackWord64Big)
structure PackRealLittle =
  WeftPackRealFn
    (type t = real structure Single = PackWord32Little structure Double = PackWord64Little)
structure PackReal32Big =
  WeftPackRealFn
    (type t = real32 structure Single = PackWord32Big structure Double = PackWord64Big)
structure PackReal32Little =
  WeftPackRealFn
    (type t = real32 structure Single = PackWord32Little structure Double = PackWord64Little)
structure PackReal64Big =
  WeftPackRealFn
    (type t = real64 structure Single = PackWord32Big structure Double = PackWord64Big)
structure PackReal64Little =
  WeftPackRealFn
    (type t = real64 structure Single = PackWord32Little structure Double = PackWord64Little)

structure PackLargeRealBig = PackReal64Big
structure PackLargeRealLittle = PackReal64Little

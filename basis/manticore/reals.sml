structure Float =
struct
  open Real32 Real32.Math
  type float = real32
  val toString = WeftManticoreText.float
  val fromLong = _prim "convert" : int64 -> real32;
end

structure Double =
struct
  open Real64 Real64.Math
  type double = real64
  val toString = WeftManticoreText.double
  val fromLong = _prim "convert" : int64 -> real64;
  val fromFloat = _prim "convert" : real32 -> real64;
  val toFloat = _prim "convert" : real64 -> real32;
end

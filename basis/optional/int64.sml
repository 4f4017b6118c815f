structure Int64 = WeftIntFn (type t = int64)
structure FixedInt = Int64

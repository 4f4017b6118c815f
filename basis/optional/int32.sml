structure Int32 = WeftIntFn (type t = int32)

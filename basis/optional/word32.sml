structure Word32 = WeftWordFn (type t = word32)

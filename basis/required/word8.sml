structure Word8 = WeftWordFn (type t = word8)

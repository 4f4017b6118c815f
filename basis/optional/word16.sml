structure Word16 = WeftWordFn (type t = word16)

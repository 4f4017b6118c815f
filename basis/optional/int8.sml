structure Int8 = WeftIntFn (type t = int8)

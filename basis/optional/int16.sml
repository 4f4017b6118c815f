structure Int16 = WeftIntFn (type t = int16)

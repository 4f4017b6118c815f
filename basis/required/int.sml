structure Int = WeftIntFn (type t = int)

structure Math = WeftMathFn (type t = real)

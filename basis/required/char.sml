structure Char =
  WeftCharFn
    (type t = char
     fun greatest () : word64 = 0wxFF)

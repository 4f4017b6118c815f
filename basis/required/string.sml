structure String =
  WeftStringFn
    (structure Compare = WeftString
     fun greatest () : word64 = 0wxFF)

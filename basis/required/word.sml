structure Word = WeftWordFn (type t = word)

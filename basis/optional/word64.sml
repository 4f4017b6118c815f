structure Word64 = WeftWordFn (type t = word64)
structure SysWord = Word64

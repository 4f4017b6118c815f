structure Substring = WeftSubstringFn (WeftString)

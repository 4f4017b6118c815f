structure CharArray = WeftMonoArrayFn (type elem = char)

structure CharArraySlice = WeftMonoArraySliceFn (type elem = char)

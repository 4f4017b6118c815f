structure CharVectorSlice = WeftMonoVectorSliceFn (type elem = char)

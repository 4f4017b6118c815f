structure Word8ArraySlice = WeftMonoArraySliceFn (type elem = word8)

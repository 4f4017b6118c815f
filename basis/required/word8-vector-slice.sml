structure Word8VectorSlice = WeftMonoVectorSliceFn (type elem = word8)

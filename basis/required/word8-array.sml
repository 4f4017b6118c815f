structure Word8Array = WeftMonoArrayFn (type elem = word8)

structure Word8Vector = WeftMonoVectorFn (type elem = word8)

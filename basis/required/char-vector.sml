structure CharVector = WeftMonoVectorFn (type elem = char)

structure BinPrimIO =
  PrimIO (structure Vector = Word8Vector
          structure VectorSlice = Word8VectorSlice
          structure Array = Word8Array
          structure ArraySlice = Word8ArraySlice
          val someElem : word8 = 0w0
          type pos = int64
          val compare = WeftIndex.compareIndices)

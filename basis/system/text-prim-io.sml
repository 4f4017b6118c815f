structure TextPrimIO =
  PrimIO (structure Vector = CharVector
          structure VectorSlice = CharVectorSlice
          structure Array = CharArray
          structure ArraySlice = CharArraySlice
          val someElem = #"\000"
          type pos = int64
          val compare = WeftIndex.compareIndices)

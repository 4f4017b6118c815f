structure TextPrimIO =
  PrimIO (structure Vector = CharVector
          structure VectorSlice = CharVectorSlice
          structure Array = CharArray
          structure ArraySlice = CharArraySlice
          val someElem = #"\000"
          type pos = int64
          fun compare (a : pos, b) = if a < b then LESS else if a = b then EQUAL else GREATER)

structure WeftBinIO =
  WeftFileIO (structure PrimIO = BinPrimIO
              val vectorBase = Word8VectorSlice.base
              val arrayBase = Word8ArraySlice.base
              val arraySlice = Word8ArraySlice.slice
              fun endsLine _ = false)

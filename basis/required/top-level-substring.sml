type substring = char WeftVectorSlice.slice

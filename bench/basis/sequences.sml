fun array n = Array.tabulate (n, fn i => i * 7 mod 101)
val vector = Array.vector o array
fun boxes n = Array.tabulate (n, fn i => [i])
val () = measureSizes "Array.array" same (fn n => middleCell (Array.array (n, n)))
val () = measureSizes "Array.array.boxed" (fn n => (n, [n])) (fn (n, x) => hd (Array.sub (Array.array (n, x), n div 2)))
val () = measureSizes "Array.tabulate" same (fn n => middleCell (Array.tabulate (n, fn i => i)))
val () = measureSizes "Array.tabulate.boxed" same (fn n => hd (Array.sub (boxes n, n div 2)))
val () = measureSizes "Array.fromList" (fn n => List.tabulate (n, same)) (middleCell o Array.fromList)
val () = measureSizes "Array.vector" array (middle o Array.vector)
val () = measureSizes "Array.foldl" array (Array.foldl op+ 0)
val () = measureSizes "Array.foldr.list" array (hd o Array.foldr op:: [])
val () = measureSizes "Array.exists" array (count o Array.exists (fn x => x > 200))
val () = measureSizes "Array.modify" array (fn a => (Array.modify (fn x => 100 - x) a; middleCell a))
val () = measureSizes "Array.modify.boxed" boxes (fn a => (Array.modify (fn l => [hd l]) a; hd (Array.sub (a, 3))))
val () = measureSizes "Array.copy" (twice array) (fn (a, b) => (Array.copy {src = a, dst = b, di = 0}; middleCell b))
val () = measureSizes "Array.copy.boxed" (twice boxes) (fn (a, b) => (Array.copy {src = a, dst = b, di = 0}; hd (Array.sub (b, 3))))
val () = measureSizes "Vector.map" vector (middle o Vector.map (fn x => x + 1))
val () = measureSizes "Vector.map.boxed" (Array.vector o boxes) (fn v => length (Vector.sub (Vector.map tl v, 3)))
val () = measureSizes "Vector.update" vector (fn v => middle (Vector.update (v, 3, 1)))
val () = measureSizes "Vector.update.boxed" (Array.vector o boxes) (fn v => hd (Vector.sub (Vector.update (v, 3, []), 4)))
val () = measureSizes "Vector.concat" vector (fn v => middle (Vector.concat [v, v, v]))
val () = measureSizes "Vector.collate" (twice vector) (fn p => count (Vector.collate Int.compare p = EQUAL))
val () = measureSizes "equal.vector" (twice vector) (count o op=)

fun halves s =
  let val n = ArraySlice.length s
  in
    if n = 1 then ArraySlice.sub (s, 0)
    else halves (ArraySlice.subslice (s, 0, SOME (n div 2))) + halves (ArraySlice.subslice (s, n div 2, NONE))
  end
fun items (s, sum) = case VectorSlice.getItem s of SOME (x, rest) => items (rest, sum + x) | NONE => sum
fun rest v = VectorSlice.slice (v, 1, NONE)
val () = measureSizes "ArraySlice.subslice" array (halves o ArraySlice.full)
val () = measureSizes "ArraySlice.copy" array (fn a => (ArraySlice.copy {src = ArraySlice.slice (a, 1, NONE), dst = a, di = 0}; middleCell a))
val () = measureSizes "ArraySlice.modifyi" array (fn a => (ArraySlice.modifyi op- (ArraySlice.slice (a, 1, NONE)); middleCell a))
val () = measureSizes "VectorSlice.getItem" (rest o vector) (fn s => items (s, 0))
val () = measureSizes "VectorSlice.foldli" (rest o vector) (VectorSlice.foldli (fn (i, x, sum) => sum + i * x) 0)
val () = measureSizes "VectorSlice.vector" (rest o vector) (middle o VectorSlice.vector)

fun grid n = Array2.tabulate Array2.RowMajor (n div 4, 4, op+)
fun whole g = {base = g, row = 0, col = 0, nrows = NONE, ncols = NONE}
fun cells (g, i, sum) = if i = Array2.nRows g * 4 then sum else cells (g, i + 1, sum + Array2.sub (g, i div 4, i mod 4))
val () = measureSizes "Array2.array" same (fn n => Array2.sub (Array2.array (n div 4, 4, n), n div 8, 2))
val () = measureSizes "Array2.tabulate" same (fn n => Array2.sub (grid n, n div 8, 2))
val () = measureSizes "Array2.sub" grid (fn g => cells (g, 0, 0))
val () = measureSizes "Array2.fold" grid (Array2.fold Array2.RowMajor op+ 0)
val () = measureSizes "Array2.fold.columns" grid (Array2.fold Array2.ColMajor op+ 0)
val () = measureSizes "Array2.modifyi" grid (fn g => (Array2.modifyi Array2.RowMajor (fn (i, j, x) => i + j - x) (whole g); Array2.sub (g, 1, 2)))
val () = measureSizes "Array2.column" grid (fn g => middle (Array2.column (g, 2)))
val () = measureSizes "Array2.copy" (twice grid) (fn (g, h) => (Array2.copy {src = whole g, dst = h, dst_row = 0, dst_col = 0}; Array2.sub (h, 1, 2)))

fun bytes n = Word8Vector.tabulate (n, Word8.fromInt)
fun words (v, i, sum) =
  if 4 * i + 4 > Word8Vector.length v then sum else words (v, i + 1, sum + PackWord32Big.subVec (v, i))
fun reals (a, i) =
  if 8 * i + 8 > Word8Array.length a then floor (PackRealLittle.subArr (a, 1))
  else (PackRealLittle.update (a, i, real i); reals (a, i + 1))
val () = measureSizes "Word8Array.array" same (fn n => Word8.toInt (Word8Array.sub (Word8Array.array (n, 0w7), n div 2)))
val () = measureSizes "equal.bytes" (twice bytes) (count o op=)
val () = measureSizes "PackWord32Big.subVec" bytes (fn v => LargeWord.toInt (words (v, 0, 0w0) mod 0w1000))
val () = measureSizes "PackRealLittle.update" (fn n => Word8Array.array (n, 0w0)) (fn a => reals (a, 0))

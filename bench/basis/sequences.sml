fun array n = Array.tabulate (n, fn i => i * 7 mod 101)
val vector = Array.vector o array
fun grid n = Array2.tabulate Array2.RowMajor (n div 4, 4, op+)
val work = 40000000
val () = measureSizes ("Array.array", work) (fn n => n) (fn n => Array.sub (Array.array (n, n), n div 2))
val () = measureSizes ("Array.array.boxed", work) (fn n => (n, [n])) (fn (n, x) => hd (Array.sub (Array.array (n, x), n div 2)))
val () = measureSizes ("Array.tabulate", work) (fn n => n) (fn n => Array.sub (Array.tabulate (n, fn i => i), n div 2))
val () = measureSizes ("Array.foldl", work) array (Array.foldl op+ 0)
val () = measureSizes ("Array.modify", work) array (fn a => (Array.modify (fn x => 100 - x) a; Array.sub (a, 3)))
val () = measureSizes ("Array.copy", work) (fn n => (array n, array n)) (fn (a, b) => (Array.copy {src = a, dst = b, di = 0}; Array.sub (b, 3)))
val () = measureSizes ("Vector.map", work) vector (fn v => Vector.sub (Vector.map (fn x => x + 1) v, 3))
val () = measureSizes ("Vector.concat", work) vector (fn v => Vector.sub (Vector.concat [v, v], 3))
val () = measureSizes ("Vector.fromList", work) (fn n => List.tabulate (n, fn i => i)) (fn l => Vector.sub (Vector.fromList l, 3))
val () = measureSizes ("Vector.equal", work) (fn n => (vector n, vector n)) (count o op=)
fun halves s =
  let val n = ArraySlice.length s
  in
    if n = 1 then ArraySlice.sub (s, 0)
    else halves (ArraySlice.subslice (s, 0, SOME (n div 2))) + halves (ArraySlice.subslice (s, n div 2, NONE))
  end
val () = measureSizes ("ArraySlice.subslice", work div 4) array (halves o ArraySlice.full)
val () = measureSizes ("Array2.fold", work) grid (Array2.fold Array2.RowMajor op+ 0)
fun cells (g, i, sum) = if i = Array2.nRows g * 4 then sum else cells (g, i + 1, sum + Array2.sub (g, i div 4, i mod 4))
val () = measureSizes ("Array2.sub", work) grid (fn g => cells (g, 0, 0))
fun words (v, i, sum) =
  if 4 * i + 4 > Word8Vector.length v then sum else words (v, i + 1, sum + PackWord32Big.subVec (v, i))
val () = measureSizes ("PackWord32Big", work) (fn n => Word8Vector.tabulate (n, Word8.fromInt)) (fn v => LargeWord.toInt (words (v, 0, 0w0) mod 0w1000))

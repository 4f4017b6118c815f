(* Ranges are checked without overflow, overlapping copies are safe, and callbacks run in order. *)
fun say xs = print (String.concatWith " " xs ^ "\n")
fun try f = (ignore (f ()); "ok") handle e => exnName e
val huge = getOpt (Int.maxInt, Int.fromLarge (IntInf.pow (10, 30)) handle Overflow => 0)
val v = Vector.tabulate (5, fn i => i)
val ranges = [(0, NONE), (5, NONE), (6, NONE), (~1, NONE), (5, SOME 0), (4, SOME 2), (1, SOME huge), (huge, SOME huge), (~huge, SOME 1), (2, SOME ~1)]
val () = say (map (fn (i, n) => try (fn () => VectorSlice.slice (v, i, n))) ranges)
val () = say (map (fn (i, n) => try (fn () => String.extract ("hello", i, n))) ranges)
val () = say (map (fn (i, n) => try (fn () => ArraySlice.subslice (ArraySlice.slice (Array.array (9, 0), 2, SOME 5), i, n))) ranges)
val () = say (map (fn i => try (fn () => Vector.sub (v, i)) ^ "," ^ try (fn () => List.nth ([1, 2], i)) ^ "," ^ try (fn () => List.take ([1, 2], i))) [~huge, ~1, 1, 2, 5, huge])
val () = say [try (fn () => Array.array (~1, 0)), try (fn () => Vector.tabulate (~huge, fn i => i)), try (fn () => List.tabulate (~1, fn i => i)), try (fn () => chr huge), try (fn () => Array2.array (huge, huge, 0))]
fun moved (from, to) =
  let val a = Array.tabulate (6, Int.toString)
  in ArraySlice.copy {src = ArraySlice.slice (a, from, SOME 4), dst = a, di = to}; Array.foldr op^ "" a end
  handle Subscript => "Subscript"
val () = say (map moved [(0, 2), (2, 0), (1, 1), (0, 3), (0, huge)])
val seen = ref ([] : string list)
fun note i = seen := Int.toString i :: !seen
fun order f = (seen := []; ignore (f ()); concat (rev (!seen)))
val window = VectorSlice.slice (v, 1, SOME 3)
val () = say (map order [fn () => ignore (List.tabulate (3, note)), fn () => ignore (map note [0, 1, 2]), fn () => foldr (note o #1) () [0, 1, 2],
                         fn () => VectorSlice.foldri (note o #1) () window, fn () => ignore (VectorSlice.map note window),
                         fn () => ignore (VectorSlice.findi (fn (i, x) => (note i; x = 2)) window),
                         fn () => ListPair.appEq (note o #1) ([0, 1, 2], [0, 1]) handle ListPair.UnequalLengths => note 9])
val reals = RealArray2.array (0, 0, 0.0)
val () = say (map Bool.toString [reals = reals, reals = RealArray2.array (0, 0, 0.0)])

(* A small heap is enough for little live data, however many workers might promote into it. *)
(* heap: 16M *)
(* workers: 1 16 128 *)
fun sum (0, _) = foldl op + 0 (List.tabulate (1000, fn i => i))
  | sum (depth, collects) = op + (ForkJoin.par (fn () => sum (depth - 1, collects), fn () => sum (depth - 1, false)))
      before (if collects then MLton.GC.collect () else ())

val () = print (Int.toString (sum (5, true)) ^ "\n")

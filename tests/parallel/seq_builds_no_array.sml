(* Storing any stage of these pipelines would exhaust the heap. *)
(* heap: 16M *)
(* workers: 1 2 8 *)
(* stress: false *)
val n = 6000000
val all = Seq.range (0, n)
fun show x = print (Int.toString x ^ "\n")

val () = show (Seq.reduce op + 0 (Seq.map (fn x => 2 * x) (Seq.filter (fn x => x mod 2 = 1) all)))
val () = show (Seq.count (fn x => x > 0) (Seq.filter (fn x => x mod 3 <> 0) (Seq.filter (fn x => x >= 3) all)))
val () = show (Seq.reduce Int.max 0 (Seq.zipWith op + (Seq.drop (all, 1), Seq.rev all)))

(* workers: 1 2 8 *)
fun show name f = print (name ^ ": " ^ (Int.toString (f ()) handle e => exnName e) ^ "\n")
val three = Seq.fromList [1, 2, 3]
val odd = Seq.filter (fn x => x mod 2 = 1) three
val (least, most) = (valOf Int.minInt, valOf Int.maxInt)

val () = show "negative size" (fn () => Seq.length (Seq.tabulate (~1, fn i => i)))
val () = show "backward range" (fn () => Seq.length (Seq.range (5, ~5)))
val () = show "range too long" (fn () => Seq.length (Seq.range (least, most)))
val () = show "range too long to store" (fn () => Seq.length (Seq.force (Seq.range (0, most))))
val () = show "end of the longest range" (fn () => most - Seq.sub (Seq.range (0, most), most - 1))
val () = show "search of the longest range" (fn () => valOf (Seq.find (fn i => i * i > 99999) (Seq.range (0, most))))
val () = show "negative index" (fn () => Seq.sub (three, ~1))
val () = show "index past a filter" (fn () => Seq.sub (odd, 2))
val () = show "index past a slice" (fn () => Seq.sub (Seq.take (three, 2), 2))
val () = show "take too many" (fn () => Seq.length (Seq.take (three, 4)))
val () = show "drop too many" (fn () => Seq.length (Seq.drop (odd, 3)))
val () = show "slice that overflows" (fn () => Seq.length (Seq.slice (three, 1, SOME most)))
val () = show "inject outside" (fn () => Seq.length (Seq.inject (three, Seq.singleton (3, 0))))
val () = show "sort by no order" (fn () => Seq.reduce op + 0 (Seq.sort (fn (a, b) => if (a + 2 * b) mod 3 = 0 then LESS else GREATER) (Seq.range (0, 10000))))

(* A sequence shares nothing with an array. *)
val cells = Array.fromList [1, 2, 3]
val copied = Seq.fromArray cells
val () = (Array.update (cells, 0, 9); Array.update (Seq.toArray copied, 0, 9))
val () = show "after writes" (fn () => Seq.sub (copied, 0))

(* Lines that threads print at the same time stay whole, and none is lost. *)
(* workers: 1 2 8 *)
(* stress: false *)
val out = TextIO.openOut "lines"
fun write id = app (fn i => TextIO.output (out, Int.toString (id * 10000 + i) ^ "\n")) (List.tabulate (10000, fn i => i))
val () = app (CML.sync o CML.joinEvt) (List.tabulate (10, CML.spawnc write))
val () = TextIO.closeOut out
val numbers = List.mapPartial Int.fromString (String.tokens Char.isSpace (TextIO.inputAll (TextIO.openIn "lines")))
val () = print (Int.toString (length numbers) ^ " " ^ LargeInt.toString (foldl (op +) 0 (map Int.toLarge numbers)) ^ "\n")

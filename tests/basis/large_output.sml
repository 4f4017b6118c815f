(* Output longer than the buffer, which goes around it, keeps its place among the rest. *)
fun part n = CharVector.tabulate (n, fn i => chr (33 + (i + n) mod 90))
val parts = map part [5, 32768, 1, 32769, 200000, 0, 7, 70000]
val out = TextIO.openOut "large.txt"
val () = app (fn s => (TextIO.output (out, s); TextIO.outputSubstr (out, Substring.triml 3 (Substring.full s)))) parts
val () = TextIO.closeOut out
val expected = concat (map (fn s => s ^ Substring.string (Substring.triml 3 (Substring.full s))) parts)
val () = print (Bool.toString (TextIO.inputAll (TextIO.openIn "large.txt") = expected) ^ "\n")

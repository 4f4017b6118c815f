(* Recursion without end stops at the ceiling with one line, and buffered output is not lost. *)
(* heap: 32M *)
(* status: 1 *)
(* stderr: WEFT_MAX_HEAP *)

fun down n = 1 + down (n + 1) div 2
val () = TextIO.output (TextIO.stdOut, "buffered\n")
val () = print (Int.toString (down 0))

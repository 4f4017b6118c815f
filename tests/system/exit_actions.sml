(* Exit actions run newest first, survive each other's exceptions and exits, and their output is flushed. *)
fun say text = TextIO.output (TextIO.stdOut, text ^ "\n")
val () = OS.Process.atExit (fn () => say "registered first")
val () = OS.Process.atExit (fn () => (say "exits"; OS.Process.exit OS.Process.success))
val () = OS.Process.atExit (fn () => (say "raises"; raise Fail "ignored"))
val () = OS.Process.atExit (fn () => (say "registers"; OS.Process.atExit (fn () => say "too late")))
val () = say "body"

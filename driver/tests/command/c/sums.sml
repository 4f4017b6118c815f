(* A library with state, parallel code and buffered output. *)
fun fib n = if n < 2 then n else op+ (ForkJoin.par (fn () => fib (n - 1), fn () => fib (n - 2)))
val table = Vector.tabulate (10, fn n => Int.toString (fib (n + 10)) ^ "\000")
val () = (_export "sums_fib" : (int -> int) -> unit;) fib
val () = (_export "sums_text" : (int -> string) -> unit;) (fn n => (MLton.GC.collect (); Vector.sub (table, n)))
val () = (_export "sums_arguments" : (unit -> int) -> unit;) (length o CommandLine.arguments)
val () = (_export "secret" private : (unit -> int) -> unit;) (fn () => 1)
val () = OS.Process.atExit (fn () => TextIO.output (TextIO.stdOut, "closed\n"))

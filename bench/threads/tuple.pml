(* Parallel tuples with almost no work in them. *)
fun fib n = if n < 2 then n else op + (| fib (n - 1), fib (n - 2) |)
val () = print (Int.toString (fib 40) ^ "\n")

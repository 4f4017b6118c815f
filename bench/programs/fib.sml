(* Calls and returns. *)
fun fib n = if n < 2 then n else fib (n - 1) + fib (n - 2)

val () = print (Int.toString (fib 40) ^ "\n")

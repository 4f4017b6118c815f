(* A loop that runs before an array is defined holds, in an arm that it cannot yet take, a use of that array. *)
val hook = ref (fn i : int => i)
fun sum n = let fun loop (i, s) = if i > n then s else loop (i + 1, s + !hook i) in loop (0, 0) end
val n = length (CommandLine.arguments ())
val () = print (Int.toString (sum (n + 5)) ^ "\n")
val table = Array.tabulate (n + 10, fn i => i * i)
val () = hook := (fn i => Array.sub (table, i))
val () = print (Int.toString (sum (n + 6)) ^ "\n")

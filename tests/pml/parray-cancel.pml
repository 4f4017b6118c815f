(* An exception in a comprehension cancels the elements after it, and those of a comprehension inside them. *)
(* stress: false *)
exception Stop of int
fun slow n = if n < 2 then n else slow (n - 1) + slow (n - 2)
fun spin () : int = spin ()
fun element i = if i < 3 then i else if i = 3 then raise Stop (slow 30) else spin ()
fun outcome f = print (Int.toString (PArray.length (f ()) handle Stop n => n) ^ "\n")

val () = outcome (fn () => [| element i | i in [| 0 to 999 |] |])
val () = outcome (fn () => [| i | i in [| 0 to 999 |] where element i > 0 |])
val () = outcome (fn () => [| [| element (i + j) | j in [| 0 to 9 |] |] | i in [| 0 to 9 |] |])

(* A handle pattern fits a subject that raised. A choice raises only if every operand does. *)
(* stress: false *)
exception E of int
fun say s = print (s ^ "\n")
fun slow n = if n < 2 then n else slow (n - 1) + slow (n - 2)
fun spin () : int = spin ()
fun fail n : int = raise E (slow n)

val () = say (pcase spin () & fail 10 of ? & handle E n => Int.toString n | ? & _ => "returned")
val () = say (pcase fail 1 & 2 of handle Div & ? => "Div" | _ & ? => "returned" | otherwise => "otherwise")
val () = say (pcase slow 10 & spin () of n & ? if n < 0 => "negative" | n & ? if n > 0 => "positive")
val () = say (Int.toString (fail 3 |?| slow 25))
val () = say (Int.toString (fail 25 |?| fail 3 handle E n => ~n))

(* A guard is tried once, for the first alternative that matches. *)
fun say s = print (s ^ "\n")
datatype t = A of int | B of int | C

fun pick (((A n | B n), _) | (C, (A n | B n))) = n
  | pick (C, C) = 0
val () = say (concat (map (Int.toString o pick) [(A 1, B 2), (B 3, C), (C, A 4), (C, B 5), (C, C)]))

val tries = ref 0
fun positive n = (tries := !tries + 1; n > 0)
fun sign t = case t of (A n | B n) if positive n => "+" | A n if n = 0 => "0" | C => "c" | _ => "-"
val () = say (concat (map sign [A 1, B 1, A 0, B 0, A ~1, C]) ^ Int.toString (!tries))

(* Multiplied out, this rule would be 4096 rows. *)
fun total ((A a | B a), (A b | B b), (A c | B c), (A d | B d), (A e | B e), (A f | B f),
           (A g | B g), (A h | B h), (A i | B i), (A j | B j), (A k | B k), (A l | B l)) =
      a + b + c + d + e + f + g + h + i + j + k + l
  | total _ = ~1
val () = app (fn last => say (Int.toString (total (A 1, B 2, A 3, B 4, B 5, A 6, A 7, A 8, B 9, B 10, A 11, last))))
  [B 12, C]

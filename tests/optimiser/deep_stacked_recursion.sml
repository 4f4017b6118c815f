(* Recursion that outgrows the machine stack comes back through heap frames, with every kind of result. *)
(* stress: false *)
val depth = 200000 + length (CommandLine.arguments ())
fun wide 0 = (0, [], 0.0, "", 0w0 : Word8.word, [])
  | wide n = let val (a, b, c, d, e, f) = wide (n - 1) in (a + n, n :: b, c + 0.5, if n = 7 then "seven" else d, e + 0w1, [n] :: f) end
fun pair 0 = ([], 0.0)
  | pair n = let val (items, total) = pair (n - 1) in (real n :: items, total + 1.0) end
fun big 0 = IntInf.pow (2, 100)
  | big n = big (n - 1) + IntInf.fromInt n
exception Bottom of int list
fun falls 0 = raise Bottom []
  | falls n = if n mod 1000 = 0 then falls (n - 1) handle Bottom seen => raise Bottom (n :: seen) else 1 + falls (n - 1)
fun arrays 0 = 0
  | arrays n = let val a = Array.array (if n mod 5000 = 0 then 10000 else 1, n) in arrays (n - 1) + Array.sub (a, 0) end

fun say words = print (String.concatWith " " words ^ "\n")
val (a, b, c, d, e, f) = wide depth
val () = say [Int.toString a, Int.toString (length b), Int.toString (floor c), d, Word8.toString e, Int.toString (length f)]
val (items, total) = pair depth
val () = say [Int.toString (floor (hd items)), Int.toString (floor total), IntInf.toString (big depth)]
val () = say [Int.toString (falls depth handle Bottom seen => length seen), Int.toString (arrays depth)]

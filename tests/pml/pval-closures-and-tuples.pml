(* A pval mixes freely with parallel tuples, and a closure that captures one may outlive the let. *)
(* stress: false *)
exception E of string
fun say s = print (s ^ "\n")
fun slow n = if n < 2 then n else slow (n - 1) + slow (n - 2)

(* Each form starts the other. *)
fun viaPval n = if n < 2 then n else let pval a = viaTuple (n - 1) val b = viaTuple (n - 2) in a + b end
and viaTuple n = if n < 2 then n else op + (| viaPval (n - 1), viaPval (n - 2) |)
val () = say (Int.toString (viaPval 24))

(* Several components wait for the same pval. *)
val (p, q, r) =
  let pval (lo, hi) = (| slow 27, slow 28 |)
  in (| lo + 1, hi - lo, hi + lo |) end
val () = say (String.concatWith " " (map Int.toString [p, q, r]))

(* The leftmost component decides which stored exception is seen. *)
fun fail name : int = raise E name
val () =
  (let pval x = fail "x" pval y = fail "y" in ignore (| slow 28 + y, x + 1 |) end)
  handle E name => say ("raised " ^ name)

fun adder n = let pval k = slow n in fn m => m + k end
val adders = List.tabulate (25, adder)
val () = say (Int.toString (foldr (fn (add, sum) => add sum) 0 adders))

(* Made in one tuple, used in another. *)
val (f, g) = (| adder 29, adder 30 |)
val (u, v, w) = (| g 0, f 0, g (f 1) |)
val () = say (String.concatWith " " (map Int.toString [u, v, w]))

(* The exception goes to the caller of the closure, not to a handler around the let. *)
val broken = (let pval k = fail "kept" in fn m => m + k end) handle E _ => (fn _ => ~1)
val () = say "closure made"
val () = say (Int.toString (broken 1) handle E name => "raised " ^ name)
val () = say (Int.toString (broken 2) handle E name => "raised " ^ name ^ " again")

(* A parallel tuple is an ordinary tuple whose result and exception are those of left-to-right evaluation. *)
(* stress: false *)
exception E of string
datatype tree = Leaf of int | Node of tree * tree
fun say s = print (s ^ "\n")
fun slow n = if n < 2 then n else slow (n - 1) + slow (n - 2)
fun fib n = if n < 2 then n else op + (| fib (n - 1), fib (n - 2) |)
fun build (lo, hi) =
  if lo = hi then Leaf lo
  else let val mid = (lo + hi) div 2 in Node (| build (lo, mid), build (mid + 1, hi) |) end
fun leaves (Leaf n, rest) = n :: rest
  | leaves (Node (l, r), rest) = leaves (l, leaves (r, rest))

val () = say (Int.toString (fib 27))
val () = say (Bool.toString (leaves (build (0, 99999), []) = List.tabulate (100000, fn i => i)))
val (n, s, x, ()) = (| ~7 div 2, "two" ^ "three", 1.5 * 3.0, () |)
val () = say (Int.toString n ^ " " ^ s ^ " " ^ Real.toString x)
val () = say (Bool.toString ((| 4000000000 * 2, "a" |) = (8000000000, "a")))

fun late name : int = if slow 31 > 0 then raise E name else 0
fun early name : int = raise E name
fun outcome f = say ((ignore (f ()); "no exception") handle E name => name | Div => "Div")
val () = outcome (fn () => (| late "first", early "second" |))
val () = outcome (fn () => (| 1, late "second", early "third" |))
val () = outcome (fn () => (| (| slow 25, late "inner" |), early "outer" |))
val () = outcome (fn () => (| (late "handled" handle E _ => 0), early "right" |))
val () = outcome (fn () => (| 1 div (slow 30 - 832040), early "right" |))

(* The exception waits for the components to its left. *)
val cell = ref 0
val () = outcome (fn () => (| cell := slow 31, early "after the store" |))
val () = say (Int.toString (!cell))

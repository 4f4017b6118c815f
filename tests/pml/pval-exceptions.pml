(* A pval is evaluated once, and its exception is raised at each use of a variable, not at the binding. *)
(* stress: false *)
exception E of string
fun say s = print (s ^ "\n")
fun slow n = if n < 2 then n else slow (n - 1) + slow (n - 2)
fun fail name : int = raise E name
fun outcome f = say (Int.toString (f ()) handle E name => "raised " ^ name)

val () = outcome (fn () => let pval x = slow 25 pval y = x + slow 20 in y - x end)
val () = outcome (fn () => let pval x = fail "x" in say "body runs first"; x + 1 end)
val () = outcome (fn () => let pval x = fail "lost" in slow 28 end)

(* The order of the uses decides, not the order of the bindings. *)
val () = outcome (fn () => let pval x = fail "x" pval y = fail "y" in y + x end)
val () = outcome (fn () => let pval x = fail "through y" pval y = x + 1 in say "no use yet"; y * 2 end)

(* The handler around the use sees it, every time. *)
val () = outcome (fn () =>
  let pval x = fail "x"
  in (x + 1 handle E _ => 10) + (x + 2 handle E _ => 200) end)

val runs = ref 0
val () = outcome (fn () => let pval x = (runs := !runs + 1; slow 20) in x + x + x end)
val () = say ("runs " ^ Int.toString (!runs))

(* Tuple and constructor patterns wait at the use; a wildcard or constant makes a plain val. *)
val () = outcome (fn () => let pval (q, SOME r) = (~17 div 5, SOME (~17 mod 5)) in q * 10 + r end)
val () = outcome (fn () => let pval (a, b) = (1, fail "pair") in say "pair bound"; a + 1 end)
val () = outcome (fn () => let pval _ = fail "wildcard" in say "not reached"; 0 end)
val () = outcome (fn () => let pval 0 = fail "constant" in say "not reached"; 0 end)

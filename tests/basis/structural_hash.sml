(* MLton.equal and MLton.hash look at structure, and agree with each other. *)
(* stress: false *)
datatype term = Var of string | Big of IntInf.int | Number of real | Apply of term * term list | Hole | Gap
fun term n = Apply (Var (Int.toString n), [Big (IntInf.pow (3, n)), Number (real n), if n mod 2 = 0 then Hole else Gap])
fun say holds = print (Bool.toString holds ^ "\n")
fun alike (a, b) = MLton.equal (a, b) andalso MLton.hash a = MLton.hash b
fun unlike (a, b) = not (MLton.equal (a, b)) andalso MLton.hash a <> MLton.hash b
val numbers = List.tabulate (100, fn n => n)
val () = say (List.all (fn m => List.all (fn n => (if m = n then alike else unlike) (term m, term n)) numbers) numbers)
val () = say (unlike (Hole, Gap) andalso unlike ((1, 2), (2, 1)) andalso unlike (["a", "b"], ["ab", ""]) andalso unlike (true, false))
val () = say (alike (0.0, ~0.0) andalso alike ((), ()) andalso alike (Vector.fromList [SOME 0w1, NONE], Vector.fromList [SOME 0w1, NONE]))
val (cell, add, failure) = (ref 1, fn x => x + length numbers, Fail "no")
val hash = MLton.hash cell
val () = (cell := 2; MLton.GC.collect (); say (MLton.hash cell = hash))
val () = say (alike ((cell, add, failure), (cell, add, failure)))
val () = say (not (MLton.equal (cell, ref 2) orelse MLton.equal (add, fn x => x) orelse MLton.equal (failure, Div)))
val () = say (alike (List.tabulate (100000, fn n => n), List.tabulate (100000, fn n => n)))

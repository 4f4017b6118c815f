(* A pval is still there at every use, however the use is reached. *)
(* stress: false *)
exception E
fun say s = print (s ^ "\n")
fun report n = say (Int.toString n)
fun slow n = if n < 2 then n else slow (n - 1) + slow (n - 2)
fun fail () : int = raise E

val () = report (let pval x = slow 20 in (if slow 3 > 0 then fail () else x) handle E => x + 1 end)
val () = report (let pval x = slow 20 in (if slow 3 > 0 then 1 else x) + x end)
val () = report (let pval x = slow 20 in case slow 3 of 0 => 0 | n if x > n => n | _ => 1 end)

val () =
  let
    pval x = slow 20
    val (i, total) = (ref 0, ref 0)
  in
    while !i < 3 do (if !i = 2 then total := x else (); i := !i + 1);
    report (!total)
  end

(* Through another pval, in a comprehension, in an arm of a pcase, and in a closure by way of another pval. *)
val () = report (let pval x = slow 20 pval y = x + 1 in if slow 3 > 0 then y else x end)
val () = report (let pval x = slow 20 in [| if i > 2 then x else 0 | i in [| 1 to 3 |] |] ! 2 end)
val () = report (let pval x = slow 20 in pcase slow 3 & slow 4 of 0 & ? => 0 | _ & n => n + x end)
val later = let pval x = slow 20 pval y = x + 2 in fn () => y end
val () = report (later ())

(* In a polymorphic function, and behind an opaque signature. *)
fun twice f x = let pval y = f x in if slow 3 > 0 then f y else x end
val () = say (twice (fn s => s ^ "!") "a" ^ Int.toString (twice slow 6))

structure Hidden :> sig type t val a : t val b : int val show : t -> string end =
struct
  type t = int
  pval (a, b) = (slow 10, slow 11)
  val show = Int.toString
end
val () = say (Hidden.show Hidden.a ^ " " ^ Int.toString Hidden.b)

val () = report (let pval SOME x = if slow 3 > 0 then NONE else SOME 1 in say "bound"; x handle Bind => ~1 end)

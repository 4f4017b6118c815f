(* The forms mean the same whatever names the program has bound. *)
val sub = PArray.sub
structure PArray = struct end
structure Seq = struct end
structure WeftPArray = struct end
structure WeftPair = struct end
structure WeftTask = struct end
datatype 'a option = NONE | SOME | Running | Returned
exception Match
type 'a parray = unit
fun id x = x

val (a, b) = (| id 1, id 2 |)
pval c = [| x * y | x in [| 1 to 9 |], y in [| id 10, id 20, 30 |] where x > a |]
val d = (pcase id 1 & id 2 of 2 & ? => 0) handle Match => 1 | General.Match => 2
val () = print (String.concatWith " " (map Int.toString [a, b, c ! 0, sub (c, 1), d, id 3 |?| id 3]) ^ "\n")

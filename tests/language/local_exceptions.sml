(* An exception declaration makes a new exception each time that it runs. *)
fun say s = print (s ^ "\n")

fun ('a) fresh () =
  let exception Carry of 'a in (Carry, fn Carry x => SOME x | _ => NONE) end
val (make1, open1 : exn -> int option) = fresh ()
val (make2, open2 : exn -> int option) = fresh ()
val (make3, open3 : exn -> string option) = fresh ()
val () = app (fn e => say (String.concatWith " "
    [exnName e, Bool.toString (isSome (open1 e)), Bool.toString (isSome (open2 e)), getOpt (open3 e, "-")]))
  [make1 1, make2 2, make3 "three", Div]

fun nested (0, outer) = raise outer
  | nested (n, outer) = let exception Here in nested (n - 1, if n = 3 then Here else outer) handle Here => n end
val () = say (Int.toString (nested (5, Match)))

val made : (exn * (exn -> bool)) list ref = ref []
val () = while length (!made) < 2 do
  let exception Round in made := (Round, fn Round => true | _ => false) :: !made end
val () = app (fn (e, _) => say (concat (map (fn (_, is) => Bool.toString (is e)) (!made)))) (!made)

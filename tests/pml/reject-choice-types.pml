(* diagnostic: these choices have different types *)
val x = 1 |?| "one"

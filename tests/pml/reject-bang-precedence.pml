(* diagnostic: write `x + (a ! i)` *)
val a = [| 1 |]
val x = 1 + a ! 0

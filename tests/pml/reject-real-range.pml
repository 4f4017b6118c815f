(* diagnostic: a range counts in `int`s *)
val xs = [| 1 to 2.0 |]

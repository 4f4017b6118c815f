(* diagnostic: a generator draws from a parallel array *)
val xs = [| x | x in [1, 2] |]

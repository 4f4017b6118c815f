(* diagnostic: does not admit equality *)
val same = 1.0 = 1.0

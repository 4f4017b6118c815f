(* diagnostic: allowOrPats true *)
fun small (0 | 1) = true
  | small _ = false

(* diagnostic: write `f (!r)` *)
val r = ref 1
val text = Int.toString !r

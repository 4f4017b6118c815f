(* diagnostic: expected `int`, found `string` *)
pval id = fn x => x
val both = (id 1, id "one")

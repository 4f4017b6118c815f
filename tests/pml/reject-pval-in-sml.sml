(* diagnostic: names end in `.pml` *)
val x = let val a = 1 pval b = 2 in a end

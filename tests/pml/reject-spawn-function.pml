(* diagnostic: `spawn` takes an expression *)
val _ = spawn (fn () => ())

val third = 1.0 / 3.0
val () = Print.printLn (Int.toString (~1 - total (squares 3) div ~4))
functor Same () = struct fun same (x : double, y) = x = y end

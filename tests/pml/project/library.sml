val () = Print.printLn (Int.toString (~7 div 2) ^ " " ^ Double.toString 0.5)

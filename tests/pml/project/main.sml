structure S = Same ()
val spawn = ~7 div 2
val () = print (Int.toString spawn ^ " " ^ Real32.toString (third * 3.0) ^ " " ^ Bool.toString (S.same (0.5, 0.5)) ^ "\n")

val sum = Seq.reduce op + 0 (Seq.range (0, 5))
signature SEQ = sig val name : string end
structure Seq : SEQ = struct val name = "mine" end
val () = print (Seq.name ^ " " ^ Int.toString sum ^ "\n")

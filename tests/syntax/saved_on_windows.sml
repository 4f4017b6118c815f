(* café, saved on Windows *)
val text = "cafÃ© \
	\au lait"

val () =	print (text ^ " " ^ Int.toString (size text) ^ "\n")
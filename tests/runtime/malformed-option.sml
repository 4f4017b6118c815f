(* env: WEFT_MAX_HEAP=plenty *)
(* status: 1 *)
(* stderr: WEFT_MAX_HEAP must be a size *)

val () = print "not reached\n"

(* Throwing back into top-level code declares its values again; closures from earlier runs keep theirs. *)
structure C = SMLofNJ.Cont
val saved : int C.cont option ref = ref NONE
val all : (unit -> int) list ref = ref []
val x = C.callcc (fn k => (saved := SOME k; 0))
val r = ref x
fun get () = x * 10 + !r
val () = all := get :: !all
val () = if x < 2 then C.throw (valOf (!saved)) (x + 1) else ()
val () = print (String.concatWith " " (map (fn f => Int.toString (f ())) (!all)) ^ "\n")

(* A thread that began to loop before a top-level value was defined later calls a function that uses the value. *)
(* workers: 1 2 8 *)
fun hide x = Array.sub (Array.array (1, x), 0)
val job : (int -> int) option ref = ref NONE
val answer : int CML.chan = CML.channel ()
fun wait total = if total > 0 then total else case !job of NONE => wait 0 | SOME f => wait (f 1)
val _ = CML.spawn (fn () => CML.send (answer, wait 0))
val () = CML.sync (CML.timeOutEvt (Time.fromMilliseconds 20))
val later = hide 41
val () = job := SOME (fn n => n + later)
val () = print (Int.toString (CML.recv answer) ^ "\n")

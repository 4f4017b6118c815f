(* In a pcase, ? needs nothing of its scrutinee and cancels it; any other pattern needs a returned value. *)
(* stress: false *)
exception E
fun say s = print (s ^ "\n")
fun slow n = if n < 2 then n else slow (n - 1) + slow (n - 2)
fun spin () : bool = spin ()
val ticks = ref 0w0
fun tick () : bool = (ticks := !ticks + 0w1; tick ())
(* Returns only once nothing is ticking. *)
fun settle () =
  let val seen = !ticks
  in OS.Process.sleep (Time.fromMilliseconds 30); if !ticks = seen then () else settle () end
fun yes () = slow 28 > 0
fun no () = false
fun bad () : bool = raise E

fun either (f, g) =
  pcase f () & g () of
    true & ? => "true"
  | ? & true => "true"
  | false & false => "false"
  | otherwise => "otherwise"
(* The first scrutinee never ends, however few workers there are. *)
val () = app (say o either) [(spin, yes), (tick, yes), (yes, tick), (no, yes), (no, no)]
(* A scrutinee that raised fits only ?, and otherwise waits for the others. *)
val () = app (say o either) [(bad, yes), (no, bad), (bad, bad)]

(* A wildcard waits, and does not fit an exception. *)
val cell = ref 0
val () = pcase (cell := slow 30) & 5 of _ & n => say (Int.toString (!cell + n)) | otherwise => say "otherwise"
val () = pcase bad () & 5 of _ & _ => say "fits" | otherwise => say "otherwise"

val () = pcase tick () & SOME (slow 20) & ["a", "b"] of
    ? & NONE & ? => say "none"
  | ? & SOME n & [_, s] => say (Int.toString n ^ s)
  | false & ? & ? => say "ended"

(* With no otherwise, Match is raised when nothing fits. An arm's exception is not caught. *)
val () = (pcase slow 10 & slow 11 of 0 & ? => say "left" | ? & 0 => say "right") handle Match => say "Match"
val () = (pcase tick () & 1 of ? & 1 => raise E | otherwise => say "otherwise") handle E => say "E"
val () = (settle (); say "all stopped")

(* Parallel choice gives the value of an operand that finishes, wherever it stands, and cancels the rest. *)
(* stress: false *)
fun say s = print (s ^ "\n")
fun report (label, n) = say (label ^ " " ^ Int.toString n)
fun slow n = if n < 2 then n else slow (n - 1) + slow (n - 2)
fun spin () : int = spin ()
val ticks = ref 0w0
fun tick () : int = (ticks := !ticks + 0w1; tick ())
(* Returns only once nothing is ticking. *)
fun settle () =
  let val seen = !ticks
  in OS.Process.sleep (Time.fromMilliseconds 30); if !ticks = seen then () else settle () end

val () = report ("first", slow 28 |?| spin ())
val () = report ("second", spin () |?| slow 28)
val () = report ("middle", tick () |?| slow 25 |?| spin ())
(* More endless operands than workers. *)
val () = report ("tenth",
  spin () |?| tick () |?| spin () |?| spin () |?| spin () |?| spin () |?| spin () |?| spin () |?| tick () |?| 10)
val () = report ("both finish", slow 22 |?| slow 21 + slow 20)
val () = report ("nested", (tick () |?| spin ()) |?| (spin () |?| slow 24))

(* A loser's own parallel work is cancelled with it. *)
val () = report ("tuple loses", op + (| tick (), tick () |) |?| slow 30)
val () = report ("tuple wins", tick () |?| op + (| slow 26, slow 27 |))

(* The operator binds more loosely than orelse and andalso. *)
val () = say (Bool.toString (spin () > 0 orelse false |?| true))
val () = say (Bool.toString (false andalso true |?| spin () > 0))

fun rounds (0, sum) = sum
  | rounds (k, sum) = rounds (k - 1, sum + (tick () |?| k))
val () = report ("20 rounds", rounds (20, 0))
val () = (settle (); say "all stopped")

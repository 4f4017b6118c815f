(* An exception in a parallel tuple cancels the components to its right, even loops that never allocate. *)
(* stress: false *)
exception Stop of int
fun say s = print (s ^ "\n")
fun slow n = if n < 2 then n else slow (n - 1) + slow (n - 2)
fun spin () : int = spin ()
val ticks = ref 0w0
fun tick () : int = (ticks := !ticks + 0w1; tick ())
(* Returns only once nothing is ticking. *)
fun settle () =
  let val seen = !ticks
  in OS.Process.sleep (Time.fromMilliseconds 30); if !ticks = seen then () else settle () end

fun stop n : int = raise Stop (slow n)
fun outcome f = (ignore (f ()); ~1) handle Stop n => n
fun report (label, n) = say (label ^ " " ^ Int.toString n)

val () = report ("at once", outcome (fn () => (| stop 1, spin () |)))
val () = report ("later", outcome (fn () => (| stop 32, spin () |)))
val () = report ("middle", outcome (fn () => (| slow 31, stop 10, spin (), spin () |)))
val () = report ("nested", outcome (fn () => (| stop 32, (| (| tick (), spin () |), tick () |) |)))
val () = report ("from inside", outcome (fn () => (| (| slow 20, stop 31 |), tick () |)))
val () = report ("past a handler", outcome (fn () => (| stop 32, (tick () handle _ => tick ()) |)))
val () = report ("array literal", outcome (fn () => [| 0, stop 32, tick (), spin () |]))

fun rounds (0, sum) = sum
  | rounds (k, sum) = rounds (k - 1, sum + outcome (fn () => (| stop 24, tick () |)))
val () = report ("200 rounds", rounds (200, 0))
val () = (settle (); say "all stopped")

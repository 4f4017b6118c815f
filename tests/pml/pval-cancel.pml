(* A pval is cancelled when it is no longer needed or when an exception leaves its scope. *)
(* stress: false *)
exception Stop of int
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

fun viaIf (f, n) = let pval x = f () in if slow n > 0 then n else x + 1 end
val () = report ("if, not needed", viaIf (spin, 32))
val () = report ("if, needed", viaIf (fn () => slow 20, 0))

fun viaCase (f, g, key) =
  let pval x = f ()
      pval y = g ()
  in case slow 30 mod 10 + key of 0 => x + 1 | 1 => y + 2 | _ => ~1 end
val () = report ("case, first", viaCase (fn () => 10, tick, 0))
val () = report ("case, second", viaCase (tick, fn () => 20, 1))
val () = report ("case, neither", viaCase (tick, spin, 2))

(* The cancellation happens on entering the arm, not at the end of the let. *)
val () = let pval x = tick () in if slow 31 > 0 then (settle (); say "stopped in the arm") else report ("x", x) end

fun stop n : int = raise Stop (slow n)
val () = report ("exception", (let pval x = tick () in stop 31 + x end) handle Stop n => n)
val () = report ("exception at a use", (let pval x = tick () pval y = stop 30 in y + x end) handle Stop n => n)

(* An exception that is handled inside the scope cancels nothing. *)
val () = report ("handled inside", let pval x = slow 31 in (stop 1 handle Stop n => n) + x end)
val () = (settle (); say "all stopped")

(* Cancellation reaches nested tasks, stolen branches and loops that do not allocate, and cannot be caught. *)
(* workers: 1 2 8 *)
(* stress: false *)
fun say s = print (s ^ "\n")
fun nap () = OS.Process.sleep (Time.fromMilliseconds 15)
val ticks = ref 0w0
fun tick () : int = (ticks := !ticks + 0w1; tick ())
fun deep n : int = if n = 0 then (ticks := !ticks + 0w1; 0) else deep (n - 1) + deep (n - 1)

fun check (name, body) =
  let
    val start = !ticks
    val promise = Async.async body
    val () = while !ticks = start do nap ()
    val () = Async.cancel promise
    val seen = !ticks
  in
    nap ();
    say (name ^ (if !ticks = seen then " stopped" else " runs on"));
    ignore (Async.await promise) handle Async.Cancelled => ()
  end

val () = check ("loop", tick)
val () = check ("recursion", fn () => deep 100)
val () = check ("handler", fn () => tick () handle _ => tick ())
val () = check ("fork", fn () => op + (ForkJoin.par (tick, fn () => op + (ForkJoin.par (tick, tick)))))
val () = check ("tasks", fn () => foldl (op +) 0 (Async.all (List.tabulate (10, fn _ => Async.async tick))))

(* The stream's lock is not lost with the task. *)
val sink = TextIO.openOut "/dev/null"
fun chatter () : int = (ticks := !ticks + 0w1; TextIO.output (sink, "line\n"); TextIO.flushOut sink; chatter ())
val () = (check ("output", chatter); TextIO.closeOut sink)

(* A cancelled receiver takes no message. *)
val ch : int CML.chan = CML.channel ()
val () = check ("receiver", fn () => (ticks := !ticks + 0w1; CML.recv ch))
val () = say (Bool.toString (CML.sendPoll (ch, 1)))

val () = say (Int.toString (Async.first (map Async.async [tick, tick, fn () => 7])))
val () = say (case Async.withTimeout (Time.fromMilliseconds 10) tick of NONE => "timeout" | SOME _ => "finished")
val () = ignore (Async.all (map Async.async [fn () => 1, fn () => raise Div, tick])) handle Div => say "Div"

(* A promise that has escaped from a task goes with it, and whoever awaits it is told. *)
val escaped = SyncVar.iVar ()
val outer = Async.async (fn () => (SyncVar.iPut (escaped, Async.async tick); tick ()))
val inner = SyncVar.iGet escaped
val _ = CML.spawn (fn () => (nap (); Async.cancel outer))
val () = ignore (Async.await inner) handle Async.Cancelled => say "Cancelled"

(* The child of a fork system call runs only the thread that made it, and can still wait. *)
(* workers: 1 2 8 *)
val parent = Posix.ProcEnv.getpid ()
fun watch () : unit = if Posix.ProcEnv.getpid () = parent then (CML.yield (); watch ()) else print "thread in child\n"
val _ = CML.spawn watch
val () =
  case Posix.Process.fork () of
    NONE => (OS.Process.sleep (Time.fromMilliseconds 5); print "child\n"; OS.Process.exit OS.Process.success)
  | SOME child => ignore (Posix.Process.waitpid (Posix.Process.W_CHILD child, []))
val () = CML.sync (CML.joinEvt (CML.spawn (fn () => print "parent\n")))

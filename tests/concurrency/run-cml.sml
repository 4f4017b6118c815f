(* RunCML.doit returns at a shutdown, or when only servers are left, and its threads end with it. *)
(* workers: 1 2 8 *)
(* stderr: unhandled exception in a thread: Fail: lost *)
fun say s = print (s ^ "\n")
fun report status = say (if OS.Process.isSuccess status then "success" else "failure")
val ticks = ref 0w0
fun tick () : unit = (ticks := !ticks + 0w1; tick ())

val () = report (RunCML.doit (fn () => ignore (CML.spawn (fn () => CML.recv (CML.channel ()))), NONE))
val () = report (RunCML.doit (fn () =>
  ( CML.spawn tick
  ; CML.sync (CML.joinEvt (CML.spawn (fn () => raise Fail "lost")))
  ; CML.sync (CML.joinEvt (CML.spawn (fn () => (CML.exit (); say "past exit"))))
  ; say (Bool.toString (RunCML.isRunning ()))
  ; RunCML.shutdown OS.Process.success ), NONE))
val seen = !ticks
val () = OS.Process.sleep (Time.fromMilliseconds 20)
val () = say (Bool.toString (RunCML.isRunning ()) ^ " " ^ Bool.toString (!ticks = seen))
val () = RunCML.shutdown OS.Process.success handle Fail message => say message

val {getFn, setFn, peekFn, clrFn} = CML.newThreadProp (fn () => "initial")
val () = setFn "main"
val () = CML.sync (CML.joinEvt (CML.spawn (fn () => say (getFn ()))))
val () = (say (getFn ()); clrFn (); say (getOpt (peekFn (), "cleared")))

(* Children get their arguments as they are, talk through pipes, and report how they ended. *)
fun say xs = print (String.concatWith " " xs ^ "\n")
fun ending status =
  case Posix.Process.fromStatus status of
    Posix.Process.W_EXITED => "exited"
  | Posix.Process.W_EXITSTATUS code => "status " ^ Word8.fmt StringCvt.DEC code
  | Posix.Process.W_SIGNALED signal => if signal = Posix.Signal.kill then "killed" else "signalled"
  | Posix.Process.W_STOPPED _ => "stopped"

val () = say (map (ending o OS.Process.system) ["true", "exit 7", "kill -9 $$"])

val child =
  Unix.executeInEnv ("/bin/sh", ["-c", "read line; echo \"$line|$1|$GREETING\"; exit 3", "sh", "a b; $c"],
    ["GREETING=hello"])
val (from, to) = Unix.streamsOf child
val () = (TextIO.output (to, "typed\n"); TextIO.flushOut to; print (TextIO.inputAll from))
val () = say [ending (Unix.reap child), ending (Unix.reap child)]

val idle : (TextIO.instream, TextIO.outstream) Unix.proc = Unix.execute ("/bin/cat", [])
val () = say [Bool.toString (TextIO.canInput (Unix.textInstreamOf idle, 1) = NONE)]
val () = (Unix.kill (idle, Posix.Signal.kill); say [ending (Unix.reap idle)])

local open MLton.Process in
  val first =
    create {path = "/bin/echo", args = ["chained"], env = NONE, stdin = Param.null, stdout = Param.pipe,
      stderr = Param.self}
  val second =
    create {path = "/bin/cat", args = [], env = NONE, stdin = Param.child (getStdout first), stdout = Param.pipe,
      stderr = Param.null}
  val () = print (TextIO.inputAll (Child.textIn (getStdout second)))
  val () = say (map Bool.toString [reap first = Posix.Process.W_EXITED, reap second = Posix.Process.W_EXITED])
end

val () =
  case Posix.Process.fork () of
    NONE => Posix.Process.exit 0w5
  | SOME pid =>
      say [Bool.toString (Posix.Process.waitpid (Posix.Process.W_CHILD pid, []) =
        (pid, Posix.Process.W_EXITSTATUS 0w5))]

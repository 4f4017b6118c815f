(* A thread that waits for a process holds no worker: each child here ends only after another thread has run. *)
(* workers: 1 2 8 *)
open Posix.Process
fun say text = print (text ^ "\n")
fun show W_EXITED = "0"
  | show (W_EXITSTATUS code) = Word8.fmt StringCvt.DEC code
  | show (W_SIGNALED _) = "signalled"
  | show (W_STOPPED _) = "stopped"
fun soon action = ignore (CML.spawn (fn () => (OS.Process.sleep (Time.fromMilliseconds 20); action ())))
fun touch name = TextIO.closeOut (TextIO.openOut name)
fun until name = "until [ -e " ^ name ^ " ]; do sleep 0.01; done"
fun shell command = MLton.Process.spawnp {file = "sh", args = ["sh", "-c", command]}

val () = soon (fn () => touch "one")
val () = say ("system " ^ show (fromStatus (OS.Process.system (until "one" ^ "; exit 3"))))
val () = say ("system " ^ show (fromStatus (OS.Process.system "kill -9 $$")))

val () = soon (fn () => touch "two")
val () = say ("waitpid " ^ show (#2 (waitpid (W_CHILD (shell (until "two" ^ "; exit 4")), []))))

val child = shell (until "three" ^ "; exit 5")
val () = say ("timeout " ^ Bool.toString (not (isSome (Async.withTimeout (Time.fromMilliseconds 10) wait))))
val () = soon (fn () => touch "three")
val () = case wait () of (pid, status) => say ("wait " ^ Bool.toString (pid = child) ^ " " ^ show status)
val () = ignore (wait ()) handle OS.SysErr (_, SOME error) => say (OS.errorName error)

val () = soon (fn () => touch "four")
val process : (TextIO.instream, TextIO.outstream) Unix.proc = Unix.execute ("/bin/sh", ["-c", until "four" ^ "; exit 6"])
val () = say ("reap " ^ show (fromStatus (Unix.reap process)))

(* The child keeps a file locked until a thread writes to it. *)
val file = Posix.FileSys.creat ("locked", Posix.FileSys.S.irwxu)
val whole = Posix.IO.FLock.flock {ltype = Posix.IO.F_WRLCK, whence = Posix.IO.SEEK_SET, start = 0, len = 0, pid = NONE}
val (locked, release) = (Posix.IO.pipe (), Posix.IO.pipe ())
fun tell {outfd, infd = _} = ignore (Posix.IO.writeVec (outfd, Word8VectorSlice.full (Byte.stringToBytes "!")))
fun hear {infd, outfd = _} = ignore (Posix.IO.readVec (infd, 1))
val () =
  case fork () of
    NONE => (Posix.IO.setlkw (file, whole); tell locked; hear release; exit 0w7)
  | SOME _ => (hear locked; soon (fn () => tell release); Posix.IO.setlkw (file, whole); say ("lock " ^ show (#2 (wait ()))))

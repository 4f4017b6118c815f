(* A thread that waits for a pipe, a poll or the clock holds no worker. *)
(* workers: 1 2 8 *)
(* stress: false *)
fun say s = print (s ^ "\n")
fun join thread = CML.sync (CML.joinEvt thread)
fun drain (fd, total) =
  case Word8Vector.length (Posix.IO.readVec (fd, 10000)) of 0 => total | n => drain (fd, total + n)

(* Far more than a pipe holds, in one call. *)
val {infd, outfd} = Posix.IO.pipe ()
val megabyte = Word8VectorSlice.full (Word8Vector.tabulate (1000000, Word8.fromInt))
val _ = CML.spawn (fn () => (Posix.IO.writeVec (outfd, megabyte); Posix.IO.close outfd))
val () = say (Int.toString (drain (infd, 0)))

(* More readers than workers, woken in the opposite order. *)
val answers = CML.channel ()
val pipes = List.tabulate (20, fn _ => Posix.IO.pipe ())
val _ = map (fn {infd, ...} => CML.spawn (fn () => CML.send (answers, Byte.bytesToString (Posix.IO.readVec (infd, 1))))) pipes
fun poke ({outfd, infd = _}, letter) =
  (Posix.IO.writeVec (outfd, Word8VectorSlice.full (Byte.stringToBytes (str letter))); print (CML.recv answers))
val () = (ListPair.app poke (rev pipes, explode "abcdefghijklmnopqrst"); say "")

val {infd, outfd} = Posix.IO.pipe ()
val request = OS.IO.pollIn (valOf (OS.IO.pollDesc (Posix.FileSys.fdToIOD infd)))
val () = say (Int.toString (length (OS.IO.poll ([request], SOME (Time.fromMilliseconds 5)))))
val _ = CML.spawn (fn () => (OS.Process.sleep (Time.fromMilliseconds 5); Posix.IO.close outfd))
val () = say (Int.toString (length (OS.IO.poll ([request], NONE))))

val _ = List.tabulate (20, fn _ => CML.spawn (fn () => OS.Process.sleep (Time.fromSeconds 1000)))
val () = (CML.yield (); join (CML.spawn (fn () => say "awake")))

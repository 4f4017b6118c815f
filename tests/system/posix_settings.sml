(* Descriptor flags, locks, terminal settings and the system's databases cross to C and back unchanged. *)
structure F = Posix.FileSys
structure I = Posix.IO
structure E = Posix.ProcEnv
fun flags xs = print (String.concatWith " " (map Bool.toString xs) ^ "\n")
fun failsWith error action = (action (); false) handle OS.SysErr (_, found) => found = SOME error

val {infd, outfd} = I.pipe ()
val () = (I.setfl (infd, I.O.nonblock); I.setfd (outfd, I.FD.cloexec))
val () = flags [I.getfl infd = (I.O.nonblock, I.O_RDONLY), I.getfd outfd = I.FD.cloexec, I.getfd infd = I.FD.flags []]
val () = flags [failsWith Posix.Error.again (fn () => I.readVec (infd, 1)), F.ST.isFIFO (F.fstat infd)]
val waiting = OS.IO.pollIn (valOf (OS.IO.pollDesc (F.fdToIOD infd)))
fun readable () = List.exists OS.IO.isIn (OS.IO.poll ([waiting], SOME (Time.fromMilliseconds 1)))
val () = flags [readable (), (I.close outfd; readable ())]

val name = OS.FileSys.tmpName ()
val file = F.openf (name, F.O_RDWR, F.O.flags [])
val lock = I.FLock.flock {ltype = I.F_WRLCK, whence = I.SEEK_SET, start = 3, len = 4, pid = NONE}
val (owner, _) = (E.getpid (), I.setlk (file, lock))
fun seesOwner () = let val held = I.getlk (file, lock) in I.FLock.pid held = SOME owner andalso I.FLock.len held = 4 end
val () =
  case Posix.Process.fork () of
    NONE => Posix.Process.exit (if seesOwner () then 0w0 else 0w1)
  | SOME _ => flags [#2 (Posix.Process.wait ()) = Posix.Process.W_EXITED]
val () = F.unlink name

structure T = Posix.TTY
val terminal = F.openf ("/dev/ptmx", F.O_RDWR, F.O.noctty)
val {iflag, oflag, cflag, lflag, cc, ispeed, ospeed} = T.fieldsOf (T.TC.getattr terminal)
val quiet =
  T.termios { iflag = iflag, oflag = oflag, cflag = cflag, lflag = T.L.clear (T.L.echo, lflag)
            , cc = T.V.update (cc, [(T.V.eof, #"x")]), ispeed = ispeed, ospeed = ospeed }
val changed = (T.TC.setattr (terminal, T.TC.sanow, quiet); T.TC.getattr terminal)
val () = flags [E.isatty terminal, T.L.anySet (T.L.echo, T.getlflag changed), T.V.sub (T.getcc changed, T.V.eof) = #"x"]
val () = flags [failsWith Posix.Error.notty (fn () => T.TC.getattr infd)]

val root = Posix.SysDB.getpwuid (E.wordToUid 0w0)
val () = flags [Posix.SysDB.Passwd.uid (Posix.SysDB.getpwnam (Posix.SysDB.Passwd.name root)) = E.wordToUid 0w0]
val () = flags [E.sysconf "OPEN_MAX" > 0w2, failsWith Posix.Error.inval (fn () => E.sysconf "NO_SUCH_VARIABLE")]
val () = flags [hd (E.uname ()) = ("sysname", "Linux"), isSome (F.pathconf ("/", "NAME_MAX"))]

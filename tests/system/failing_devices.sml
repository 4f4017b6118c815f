(* A full disk, a closed pipe and a bad name each raise an exception that says why. *)
fun attempt action =
  print (((action (); "no error")
          handle IO.Io {cause = OS.SysErr (_, SOME error), ...} => "Io " ^ OS.errorName error
               | OS.SysErr (_, SOME error) => "SysErr " ^ OS.errorName error) ^ "\n")

val full = TextIO.openOut "/dev/full"
val () = attempt (fn () => (TextIO.output (full, "lost"); TextIO.flushOut full))
val () = attempt (fn () => TextIO.closeOut full)

val {infd, outfd} = Posix.IO.pipe ()
val () = Posix.IO.close infd
val () = attempt (fn () => Posix.IO.writeVec (outfd, Word8VectorSlice.full (Byte.stringToBytes "nobody")))

val () = attempt (fn () => TextIO.openOut "name\000with a NUL")
val () = attempt (fn () => TextIO.inputAll (TextIO.openIn "/"))
val () = attempt (fn () => OS.FileSys.openDir "/dev/null")
val () = (TextIO.openIn "/no/such/file"; ()) handle e => print (exnMessage e ^ "\n")
val () = print (Bool.toString (OS.syserror (OS.errorName Posix.Error.toobig) = SOME Posix.Error.toobig) ^ "\n")

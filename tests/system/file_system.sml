(* OS.FileSys and Posix.FileSys agree about a small tree of files. *)
structure F = OS.FileSys
structure P = Posix.FileSys
fun say xs = print (String.concatWith " " xs ^ "\n")
val flags = say o map Bool.toString
val home = F.getDir ()
val root = F.tmpName ()
val () = (F.remove root; F.mkDir root; F.chDir root)

val fd = P.createf ("a file é", P.O_RDWR, P.O.excl, P.S.flags [P.S.irusr, P.S.iwusr])
val () =
  say [Int.toString (Posix.IO.writeVec (fd, Word8VectorSlice.full (Word8Vector.tabulate (200000, Word8.fromInt))))]
val () =
  say [Position.toString (Posix.IO.lseek (fd, ~150000, Posix.IO.SEEK_END)),
    Int.toString (Word8Vector.length (Posix.IO.readVec (fd, 999999)))]
val () = flags [#2 (Posix.IO.getfl fd) = P.O_RDWR, OS.IO.kind (P.fdToIOD fd) = OS.IO.Kind.file]
val () = (P.ftruncate (fd, 5); Posix.IO.close fd)
val () = (P.symlink {old = "a file é", new = "link"}; F.mkDir "dir"; F.setTime ("link", SOME (Time.fromSeconds 86400)))
val () =
  say [Position.toString (F.fileSize "link"), Time.toString (F.modTime "a file é"), F.readLink "link",
    F.realPath "dir/../link"]
val () =
  flags [F.isLink "link", F.isDir "link", F.isDir "dir", F.fileId "link" = F.fileId "a file é",
    F.fileId "link" = F.fileId "dir"]
val () = flags [F.access ("link", [F.A_READ, F.A_WRITE]), F.access ("link", [F.A_EXEC]), F.access ("absent", [])]
val () =
  say [SysWord.fmt StringCvt.OCT (P.S.toWord (P.ST.mode (P.stat "link"))), Int.toString (P.ST.nlink (P.lstat "link"))]

val directory = F.openDir "."
fun count () = case F.readDir directory of NONE => 0 | SOME _ => 1 + count ()
val () = say (map Int.toString [count (), count (), (F.rewindDir directory; count ())])
val () = (F.closeDir directory; F.closeDir directory; ignore (count ())) handle OS.SysErr _ => say ["closed"]
val () = (F.rename {old = "a file é", new = "dir/moved"}; F.rmDir "dir") handle OS.SysErr _ => say ["not empty"]
val () = (app F.remove ["link", "dir/moved"]; F.rmDir "dir"; F.chDir home; F.rmDir root)

(* Tasks that share a stream lose nothing, and each call's data stays whole. *)
val count = 200000
val file = OS.FileSys.tmpName ()
val out = TextIO.openOut file
val () = ForkJoin.parform (0, count) (fn i => TextIO.output (out, Int.toString i ^ " is a line\n"))
val () = TextIO.closeOut out

val stream = TextIO.openIn file
val seen = Array.array (count, 0)
fun take _ =
  let
    val line = valOf (TextIO.inputLine stream)
    val i = valOf (Int.fromString line)
  in
    if line = Int.toString i ^ " is a line\n" then ignore (MLton.Parallel.arrayFetchAndAdd (seen, i) 1) else ()
  end
val () = ForkJoin.parform (0, count) take
val () = print (Bool.toString (Array.all (fn n => n = 1) seen andalso TextIO.endOfStream stream) ^ "\n")

val mapped = MPL.File.openFile file
val size = MPL.File.size mapped
val chars : char array = ForkJoin.alloc size
val () = ForkJoin.parform (0, 7) (fn i =>
  let val start = size * i div 7
  in MPL.File.readChars mapped start (ArraySlice.slice (chars, start, SOME (size * (i + 1) div 7 - start))) end)
val () =
  print (Bool.toString (CharVector.tabulate (size, fn i =>
    Array.sub (chars, i)) = TextIO.inputAll (TextIO.openIn file)) ^ "\n")
val () = ignore (MPL.File.readChar mapped size) handle Subscript => print "Subscript\n"
val () = (MPL.File.closeFile mapped; ignore (MPL.File.size mapped)) handle MPL.File.Closed => print "Closed\n"
val () = OS.FileSys.remove file

(* Data crosses the edges of the input and output buffers intact, whichever operations carry it. *)
fun check (name, ok) = print (name ^ (if ok then " ok\n" else " WRONG\n"))
val file = OS.FileSys.tmpName ()
val lines = List.tabulate (300, fn i => CharVector.tabulate (i * i mod 70001, fn j => chr (32 + (i + j) mod 90)) ^ "\n")
val text = concat lines

fun writeWith put = let val out = TextIO.openOut file in put out; TextIO.closeOut out end
fun readWith get = let val stream = TextIO.openIn file in get stream before TextIO.closeIn stream end
fun collect next stream =
  let fun loop parts = case next stream of NONE => rev parts | SOME x => loop (x :: parts) in loop [] end
fun unlessEmpty "" = NONE
  | unlessEmpty part = SOME part
fun intact name = check (name, readWith TextIO.inputAll = text)

val () = (writeWith (fn out => TextIO.output (out, text)); intact "output")
val () = (writeWith (fn out => CharVector.app (fn c => TextIO.output1 (out, c)) text); intact "output1")
val () =
  (writeWith (fn out => app (fn line => TextIO.outputSubstr
    (out, Substring.triml 1 (Substring.full ("#" ^ line)))) lines); intact "outputSubstr")
val () = check ("inputLine", readWith (collect TextIO.inputLine) = lines)
val () = check ("input", concat (readWith (collect (unlessEmpty o TextIO.input))) = text)
val () = check ("inputN", concat (readWith (collect (fn stream => unlessEmpty (TextIO.inputN (stream, 40001))))) = text)

fun sameFrom (i, stream) =
  case (TextIO.lookahead stream, TextIO.input1 stream) of
    (SOME a, SOME b) => a = b andalso b = String.sub (text, i) andalso sameFrom (i + 1, stream)
  | (NONE, NONE) => i = size text
  | _ => false
val () = check ("input1", readWith (fn stream => sameFrom (0, stream)))

val numbers = List.tabulate (50000, fn i => i * 7919 mod 1000003)
val () = writeWith (fn out => app (fn n => TextIO.output (out, Int.toString n ^ " ")) numbers)
val () = check ("scanStream", readWith (collect (TextIO.scanStream (Int.scan StringCvt.DEC))) = numbers)

val bytes = Word8Vector.tabulate (200000, fn i => Word8.fromInt (i * 31))
val () = let val out = BinIO.openOut file in BinIO.output (out, bytes); BinIO.closeOut out end
val () =
  let
    val stream = BinIO.openIn file
    val front = BinIO.inputN (stream, 33000)
    val rest = BinIO.getInstream stream
  in
    check ("filePosIn", BinIO.StreamIO.filePosIn rest = 33000);
    check ("binary", Word8Vector.concat [front, BinIO.inputAll stream] = bytes);
    check ("functional", Word8Vector.length (#1 (BinIO.StreamIO.inputAll rest)) = 167000);
    BinIO.closeIn stream
  end

val () =
  writeWith (fn out =>
    let val mark = (TextIO.output (out, "one "); TextIO.getPosOut out)
    in TextIO.output (out, "xxx three"); TextIO.setPosOut (out, mark); TextIO.output (out, "two") end)
val () = print (readWith TextIO.inputAll ^ "\n")
val () = OS.FileSys.remove file

(* Sizes are those of the file. Output goes to /dev/null, so that the disk does not count. *)
fun file n =
  let val (name, out) = (Int.toString n ^ ".txt", TextIO.openOut (Int.toString n ^ ".txt"))
  in TextIO.output (out, text n); TextIO.closeOut out; name end

fun numerals n = String.concatWith " " (List.tabulate (n div 4, fn i => Int.toString (i mod 1000)))

fun reading (openIn, closeIn) name read =
  measureSizes name file (fn path => let val ins = openIn path in read ins before closeIn ins end)
fun readText name = reading (TextIO.openIn, TextIO.closeIn) ("TextIO." ^ name)
fun readBytes name = reading (BinIO.openIn, BinIO.closeIn) ("BinIO." ^ name)

fun sumOf next = let fun loop sum = case next () of SOME n => loop (sum + n) | NONE => sum in loop 0 end
fun lengthOf next = sumOf (fn () => case next () of 0 => NONE | n => SOME n)
fun streamSum (next, value) stream =
  let fun loop (s, sum) = case next s of SOME (x, s) => loop (s, sum + value x) | NONE => (sum, s)
  in loop (stream, 0) end

val () = readText "input1" (fn ins => sumOf (fn () => Option.map ord (TextIO.input1 ins)))
val () = readText "lookahead" (fn ins => sumOf (fn () => Option.map ord (TextIO.lookahead ins) before ignore (TextIO.input1 ins)))
val () = readText "inputLine" (fn ins => sumOf (fn () => Option.map middleChar (TextIO.inputLine ins)))
val () = readText "inputN" (fn ins => lengthOf (fn () => size (TextIO.inputN (ins, 10))))
val () = readText "input" (fn ins => lengthOf (fn () => size (TextIO.input ins)))
val () = readText "inputAll" (middleChar o TextIO.inputAll)
val () = readText "scanStream" (valOf o TextIO.scanStream (fn getc => SOME o streamSum (getc, ord)))
val () = readText "StreamIO.input1" (#1 o streamSum (TextIO.StreamIO.input1, ord) o TextIO.getInstream)
val () = readText "StreamIO.inputLine" (#1 o streamSum (TextIO.StreamIO.inputLine, middleChar) o TextIO.getInstream)
fun tenCharacters s = case TextIO.StreamIO.inputN (s, 10) of ("", _) => NONE | some => SOME some
val () = readText "StreamIO.inputN" (#1 o streamSum (tenCharacters, middleChar) o TextIO.getInstream)
val () = readBytes "input1" (fn ins => sumOf (fn () => Option.map Word8.toInt (BinIO.input1 ins)))
val () = readBytes "inputN" (fn ins => lengthOf (fn () => Word8Vector.length (BinIO.inputN (ins, 4))))
val () = readBytes "inputAll" (Word8Vector.length o BinIO.inputAll)
val () =
  measureSizes "TextIO.scanStream.ints" numerals (fn s =>
    let val ins = TextIO.openString s in sumOf (fn () => TextIO.scanStream (Int.scan StringCvt.DEC) ins) end)
val () =
  measureSizes "TextIO.openString" text (fn s =>
    let val ins = TextIO.openString s in sumOf (fn () => Option.map size (TextIO.inputLine ins)) end)

val (out, binary) = (TextIO.openOut "/dev/null", BinIO.openOut "/dev/null")
val lines = TextIO.openOut "/dev/null"
val () = TextIO.StreamIO.setBufferMode (TextIO.getOutstream lines, IO.LINE_BUF)
fun writing name make write = measureSizes name make (fn x => (write x; 0))
val () = writing "TextIO.output1" text (CharVector.app (fn c => TextIO.output1 (out, c)))
val () = writing "TextIO.output1.lines" text (CharVector.app (fn c => TextIO.output1 (lines, c)))
val () = writing "TextIO.output" text (fn s => TextIO.output (out, s))
val () = writing "TextIO.output.words" (String.tokens Char.isSpace o text) (app (fn s => TextIO.output (out, s)))
val () = writing "TextIO.outputSubstr" (Substring.tokens Char.isSpace o Substring.full o text) (app (fn s => TextIO.outputSubstr (out, s)))
val () = writing "TextIO.flushOut" text (fn s => (TextIO.output (out, s); TextIO.flushOut out))
val () = writing "TextIO.openOut" text (fn s => let val out = TextIO.openOut "/dev/null" in TextIO.output (out, s); TextIO.closeOut out end)
val stream = TextIO.getOutstream out
val () = writing "TextIO.StreamIO.output1" text (CharVector.app (fn c => TextIO.StreamIO.output1 (stream, c)))
val () = writing "BinIO.output1" (Byte.stringToBytes o text) (Word8Vector.app (fn b => BinIO.output1 (binary, b)))
val () = writing "BinIO.output" (Byte.stringToBytes o text) (fn v => BinIO.output (binary, v))

(* Streams work over readers and writers that move little at a time, fail, or end more than once. *)
structure S = TextIO.StreamIO
fun say xs = print (String.concatWith " " xs ^ "\n")
fun quote s = "\"" ^ String.toString s ^ "\""

fun reader pieces =
  let
    val left = ref pieces
    fun readVec _ =
      case !left of [] => "" | "!" :: rest => (left := rest; raise Fail "jam") | piece :: rest => (left := rest; piece)
  in
    TextPrimIO.RD
      { name = "script", chunkSize = 8, readVec = SOME readVec, readArr = NONE, readVecNB = NONE, readArrNB = NONE
      , block = NONE, canInput = NONE, avail = fn () =>
        NONE, getPos = NONE, setPos = NONE, endPos = NONE, verifyPos = NONE
      , close = fn () => say ["reader closed"], ioDesc = NONE }
  end

fun open' pieces = TextIO.mkInstream (S.mkInstream (reader pieces, ""))
fun cause action = action () handle IO.Io {name, cause, ...} => name ^ ":" ^ exnName cause

val stream = open' ["ab", "c", "", "de", "", "f"]
val () =
  say (map (fn read => quote (read stream)) [TextIO.inputAll, fn s => TextIO.inputN (s, 9), TextIO.input, TextIO.input])
val () = (TextIO.closeIn stream; TextIO.closeIn stream)

val stream = open' ["par", "!", "tial\nnext"]
val () = say (List.tabulate (3, fn _ => cause (fn () => quote (valOf (TextIO.inputLine stream)))))
val () = say [cause (fn () => (TextIO.canInput (open' ["x"], 1); "answered"))]

val (_, rest) = valOf (S.input1 (S.mkInstream (reader ["later"], "held")))
val () = say [quote (#2 (S.getReader rest)), quote (#1 (S.inputAll rest))]

val written = ref ""
val failing = ref false
fun writeVec slice =
  if !failing andalso size (!written) >= 4 then raise Fail "full"
  else
    let val count = Int.min (2, CharVectorSlice.length slice)
    in written := !written ^ CharVectorSlice.vector (CharVectorSlice.subslice (slice, 0, SOME count)); count end

val writer =
  TextPrimIO.WR
    { name = "slow", chunkSize = 64, writeVec = SOME writeVec, writeArr = NONE, writeVecNB = NONE, writeArrNB = NONE
    , block = NONE, canOutput = NONE, getPos = NONE, setPos = NONE, endPos = NONE, verifyPos = NONE
    , close = ignore, ioDesc = NONE }

val out = S.mkOutstream (writer, IO.BLOCK_BUF)
val () = (S.output (out, "abcdefg"); say [quote (!written)])
val () = (failing := true; say [cause (fn () => (S.flushOut out; "flushed")), quote (!written)])
val () = (failing := false; S.flushOut out; say [quote (!written)])
val () =
  (S.setBufferMode (out, IO.LINE_BUF); S.output (out, "h"); say [quote (!written)]; S.output1 (out, #"\n");
    say [quote (!written)])
val () = (S.setBufferMode (out, IO.NO_BUF); S.output1 (out, #"i"); say [quote (!written)])
val () = say [cause (fn () => (S.getPosOut out; "positioned"))]
val () = (S.getWriter out; say [cause (fn () => (S.output (out, "j"); "written"))])

val saved = TextIO.getOutstream TextIO.stdOut
val () = (TextIO.setOutstream (TextIO.stdOut, S.mkOutstream (writer, IO.BLOCK_BUF)); print "printed")
val () = (TextIO.setOutstream (TextIO.stdOut, saved); say [quote (!written)])

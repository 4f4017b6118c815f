structure WeftTextIO =
struct
  structure Common =
    WeftFileIO (structure PrimIO = TextPrimIO
                val vectorBase = CharVectorSlice.base
                val arrayBase = CharArraySlice.base
                val arraySlice = CharArraySlice.slice
                val endsLine = WeftOut.isNewline)

  open Common

  (* The offset past the first newline from `start` up to `limit`, or ~1. *)
  fun lineEnd (data, start, limit) =
    let val found = WeftString.findByte (data, start, WeftIndex.- (limit, start), #"\n")
    in if found < limit then WeftIndex.+ (found, 1) else ~1 end

  (* The line, if any, and the stream past it or past the end of stream. *)
  fun nextLine (stream : StreamIO.instream) =
    let
      val (line, rest) =
        WeftIn.inputUntil (stream, "inputLine", fn (data, start, _) => lineEnd (data, start, WeftVector.length data),
          fn _ => 0)
      val count = WeftVector.length line
    in
      (if count = 0 then NONE else if WeftVector.sub (line, count - 1) = #"\n" then SOME line
        else SOME (line ^ "\n"), rest)
    end

  structure StreamIO =
  struct
    open StreamIO

    fun inputLine stream = case nextLine stream of (SOME line, rest) => SOME (line, rest) | (NONE, _) => NONE

    fun outputSubstr (out : outstream, part) =
      let val (text, start, count) = CharVectorSlice.base part
      in WeftOut.outputPart (out, text, WeftIndex.fromInt start, WeftIndex.fromInt count) end
  end

  fun inputLine (cell as {data, offset, ...} : cell) =
    let val stop = if !offset < limit cell then lineEnd (!data, !offset, limit cell) else ~1
    in if stop >= 0 then SOME (take (cell, stop - !offset)) else (WeftRaw.cold (); modify cell nextLine) end

  fun outputSubstr (out, part) = StreamIO.outputSubstr (!out, part)
  fun openString text = mkInstream (StreamIO.instreamOn (TextPrimIO.nullRd (), TextPrimIO.nullRd (), text))

  (* The scanner is the user's code, so it runs outside the lock. *)
  fun scanStream scan (cell as {offset, chunk, ...} : cell) =
    let
      val start = if limit cell > 0 then (!chunk, !offset) else getInstream cell
      fun isCurrent (WeftIn.Chunk {next, ...}) = case !chunk of WeftIn.Chunk current => #next current = next
    in
      case scan StreamIO.input1 start of
        NONE => NONE
      | SOME (result, rest as (last, at)) =>
          (if limit cell > 0 andalso isCurrent last then offset := at else setInstream (cell, rest); SOME result)
    end

  val stdIn = descriptorIn (0, "<stdIn>")
  val stdOut = WeftStdOut.stream
  val stdErr = mkOutstream (WeftOut.onDescriptor (2, "<stdErr>", IO.NO_BUF, WeftOut.isNewline))
  val print = print
end

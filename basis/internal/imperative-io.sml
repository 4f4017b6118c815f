(* IMPERATIVE_IO, given the cell that holds an input stream. *)
functor WeftImperativeIO
  (structure StreamIO : STREAM_IO
   type instream
   val mkInstream : StreamIO.instream -> instream
   val modify : instream -> (StreamIO.instream -> 'a * StreamIO.instream) -> 'a
   val exhausted : StreamIO.instream -> StreamIO.instream) =
struct
  type vector = StreamIO.vector
  type elem = StreamIO.elem
  type instream = instream
  type outstream = StreamIO.outstream ref

  val mkInstream = mkInstream
  fun inspect cell look = modify cell (fn stream => (look stream, stream))
  fun getInstream cell = inspect cell (fn stream => stream)
  fun setInstream (cell, stream) = modify cell (fn _ => ((), stream))
  fun input cell = modify cell StreamIO.input
  fun inputN (cell, n) = modify cell (fn stream => StreamIO.inputN (stream, n))
  fun inputAll cell = modify cell StreamIO.inputAll
  fun canInput (cell, n) = inspect cell (fn stream => StreamIO.canInput (stream, n))
  fun lookahead cell = inspect cell (Option.map #1 o StreamIO.input1)
  fun endOfStream cell = inspect cell StreamIO.endOfStream
  fun closeIn cell = modify cell (fn stream => (StreamIO.closeIn stream, exhausted stream))

  (* An end of stream is consumed like an element. *)
  fun takeOne stream =
    case StreamIO.input1 stream of
      SOME (x, rest) => (SOME x, rest)
    | NONE => (NONE, #2 (StreamIO.input stream))

  fun input1 cell = modify cell takeOne

  fun mkOutstream stream : outstream = ref stream
  fun output (out, data) = StreamIO.output (!out, data)
  fun output1 (out, x) = StreamIO.output1 (!out, x)
  fun flushOut out = StreamIO.flushOut (!out)
  fun closeOut out = StreamIO.closeOut (!out)
  fun getOutstream out = (flushOut out; !out)
  fun setOutstream (out, stream) = (flushOut out; out := stream)
  fun getPosOut out = StreamIO.getPosOut (!out)
  fun setPosOut (out, position) = out := StreamIO.setPosOut position
end

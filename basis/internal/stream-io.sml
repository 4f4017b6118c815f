(* STREAM_IO over WeftIn and WeftOut, which hold elements in ordinary vectors and arrays. *)
functor WeftStreamIO
  (structure PrimIO : PRIM_IO
   val pack : PrimIO.elem vector -> PrimIO.vector
   val unpack : PrimIO.vector -> PrimIO.elem vector
   val arraySlice : PrimIO.elem array * int * int -> PrimIO.array_slice
   val endsLine : PrimIO.elem -> bool
   val advance : PrimIO.reader * PrimIO.pos * int64 -> PrimIO.pos
   val descriptorWriter : int64 * string * int -> PrimIO.writer) =
struct
  type elem = PrimIO.elem
  type vector = PrimIO.vector
  type reader = PrimIO.reader
  type writer = PrimIO.writer
  type pos = PrimIO.pos
  type instream = (elem, pos, reader) WeftIn.t
  type outstream = elem WeftOut.t
  type out_pos = outstream * pos

  exception Writer of writer

  fun supported (SOME operation, _) = operation
    | supported (NONE, lack) = raise lack

  (* `usable` has the operations of `reader`, and perhaps more. *)
  fun instreamOn (reader, PrimIO.RD usable, data) : instream =
    let
      val chunkSize = WeftRaw.max (1, WeftIndex.fromInt (#chunkSize usable))
      fun read wanted =
        unpack (supported (#readVec usable, IO.BlockingNotSupported) (WeftRaw.toInt (WeftRaw.max (wanted, chunkSize))))
      fun attempt () =
        Option.map unpack (supported (#readVecNB usable, IO.NonblockingNotSupported) (WeftRaw.toInt chunkSize))
    in
      WeftIn.new
        ({ name = #name usable, reader = reader, read = read, attempt = attempt, close = #close usable
         , available = fn () => case #avail usable () of SOME n => WeftIndex.fromInt n | NONE => 0
         , position = fn () =>
           case (#getPos usable, #setPos usable) of (SOME get, SOME _) => SOME (get ()) | _ => NONE },
         data)
    end

  fun mkInstream (reader, data) = instreamOn (reader, PrimIO.augmentReader reader, unpack data)
  fun onReader reader = instreamOn (reader, reader, WeftRaw.empty ())

  fun packed (data, rest : instream) = (pack data, rest)
  fun input stream = packed (WeftIn.input stream)
  fun input1 (stream : instream) = WeftIn.input1 stream
  fun inputN (stream, n) = packed (WeftIn.inputN (stream, WeftIndex.fromInt n))
  fun inputAll stream = packed (WeftIn.inputAll stream)
  fun canInput (stream : instream, n) = Option.map WeftRaw.toInt (WeftIn.canInput (stream, WeftIndex.fromInt n))
  fun closeIn (stream : instream) = WeftIn.close stream
  fun endOfStream (stream : instream) = WeftIn.endOfStream stream
  fun getReader (stream : instream) = let val (reader, data) = WeftIn.getReader stream in (reader, pack data) end
  fun filePosIn (stream : instream) = WeftIn.position advance stream

  fun output (out : outstream, data) = WeftOut.output (out, unpack data)
  fun output1 (out : outstream, x) = WeftOut.output1 (out, x)
  fun flushOut (out : outstream) = WeftOut.flush out
  fun closeOut (out : outstream) = WeftOut.close out
  fun getBufferMode (out : outstream) = !(#mode out)

  fun setBufferMode (out : outstream, mode) =
    WeftOut.guarded (out, "setBufferMode") (fn () =>
      (if mode = IO.NO_BUF then WeftOut.drain out else (); #room out := 0; #mode out := mode))

  fun mkOutstream (writer, mode) : outstream =
    let
      val PrimIO.WR {name, chunkSize, writeArr, close, ...} = PrimIO.augmentWriter writer
      fun write (from, start, count) =
        WeftIndex.fromInt (supported (writeArr, IO.BlockingNotSupported)
          (arraySlice (from, WeftRaw.toInt start, WeftRaw.toInt count)))
    in
      WeftOut.new
        ({ name = name, origin = WeftOut.Writer (Writer writer), size = WeftRaw.max (1, WeftIndex.fromInt chunkSize)
         , endsLine = endsLine, write = write, writeVector = NONE, close = close }, mode)
    end

  fun onDescriptor (fd, name) : outstream = WeftOut.onDescriptor (fd, name, WeftOut.usualMode fd, endsLine)

  fun writerOf ({sink = {origin, name, size, ...}, ...} : outstream) =
    case origin of
      WeftOut.Descriptor fd => descriptorWriter (fd, name, WeftRaw.toInt size)
    | WeftOut.Writer wrapped => (raise wrapped) handle Writer writer => writer

  fun getWriter (out : outstream) =
    WeftOut.guarded (out, "getWriter") (fn () =>
      if !(#state out) = WeftOut.Closed then raise IO.ClosedStream
      else (WeftOut.stop (out, WeftOut.Terminated); (writerOf out, !(#mode out))))

  fun whenFlushed (out, function) action =
    WeftOut.guarded (out, function) (fn () =>
      if WeftOut.isActive out then (WeftOut.drain out; action (writerOf out)) else raise IO.ClosedStream)

  fun getPosOut out : out_pos =
    whenFlushed (out, "getPosOut")
      (fn PrimIO.WR {getPos, ...} => (out, supported (getPos, IO.RandomAccessNotSupported) ()))

  fun setPosOut ((out, position) : out_pos) =
    whenFlushed (out, "setPosOut")
      (fn PrimIO.WR {setPos, ...} => (supported (setPos, IO.RandomAccessNotSupported) position; out))

  fun filePosOut ((_, position) : out_pos) = position
end

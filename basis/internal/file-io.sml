(* What TextIO and BinIO share: streams of bytes or characters, with input served straight from the current chunk. *)
functor WeftFileIO
  (structure PrimIO : PRIM_IO where type pos = int64
   val vectorBase : PrimIO.vector_slice -> PrimIO.vector * int * int
   val arrayBase : PrimIO.array_slice -> PrimIO.array * int * int
   val arraySlice : PrimIO.array * int * int option -> PrimIO.array_slice
   val endsLine : PrimIO.elem -> bool) =
struct
  structure Descriptor =
    WeftDescriptorIO (structure PrimIO = PrimIO val vectorBase = vectorBase val arrayBase = arrayBase)

  structure StreamIO =
    WeftStreamIO
      (structure PrimIO = PrimIO
       val pack : PrimIO.elem vector -> PrimIO.vector = WeftRaw.cast
       val unpack : PrimIO.vector -> PrimIO.elem vector = WeftRaw.cast
       val arraySlice = fn (from : PrimIO.elem array, start, count) => arraySlice (WeftRaw.cast from, start, SOME count)
       val endsLine = endsLine
       fun advance (_, position : int64, count) = position + count
       val descriptorWriter = Descriptor.writer)

  (* Elements of `data` from `offset` on may be taken without the lock or any other check. It is that
     of the chunk, or else empty, as it always is when other workers may read too. *)
  type cell =
    { data : PrimIO.elem vector ref, offset : int64 ref, lock : WeftLock.t
    , chunk : (PrimIO.elem, int64, PrimIO.reader) WeftIn.chunk ref }

  fun moveOn ({data, offset, chunk, ...} : cell, (result, (next, at) : StreamIO.instream)) =
    (if WeftLock.isNeeded () then () else data := WeftIn.dataOf next; chunk := next; offset := at; result)

  fun modify (cell as {offset, lock, chunk, ...} : cell) step =
    WeftLock.holding lock (fn () => moveOn (cell, step (!chunk, !offset)))

  (* `modify` on a slow path. If the call sees none of the cell, the caller may keep that in registers. *)
  fun slowly (cell as {offset, chunk, ...} : cell) step =
    if WeftLock.mayBeNeeded () then (WeftRaw.cold (); modify cell step)
    else moveOn (cell, (WeftRaw.cold (); step (!chunk, !offset)))

  structure Imperative =
    WeftImperativeIO
      (structure StreamIO = StreamIO
       type instream = cell
       fun mkInstream (chunk, offset) : cell =
         {data = ref (WeftRaw.empty ()), offset = ref offset, lock = WeftLock.new (), chunk = ref chunk}
       val modify = modify
       val exhausted = WeftIn.exhausted)

  open Imperative

  fun limit (cell : cell) = WeftVector.length (!(#data cell))

  fun input1 (cell as {data, offset, ...} : cell) =
    let val (data, at) = (!data, !offset)
    in
      if at < WeftVector.length data then SOME (WeftVector.sub (data, at)) before offset := WeftIndex.+ (at, 1)
      else slowly cell takeOne
    end

  fun lookahead (cell as {data, offset, ...} : cell) =
    if !offset < limit cell then SOME (WeftVector.sub (!data, !offset))
    else slowly cell (fn stream => (Option.map #1 (StreamIO.input1 stream), stream))

  fun endOfStream (cell : cell) =
    !(#offset cell) >= limit cell andalso slowly cell (fn stream => (StreamIO.endOfStream stream, stream))

  fun take ({data, offset, ...} : cell, count) : PrimIO.vector =
    let val at = !offset in offset := at + count; WeftRaw.cast (WeftVector.extract (!data, at, count)) end

  fun inputN (cell : cell, n) =
    if n > 0 andalso WeftIndex.fromInt n <= limit cell - !(#offset cell) then take (cell, WeftIndex.fromInt n)
    else (WeftRaw.cold (); Imperative.inputN (cell, n))

  fun descriptorIn (fd, name) = mkInstream (StreamIO.onReader (Descriptor.reader (fd, name)))
  fun descriptorOut (fd, name) = mkOutstream (StreamIO.onDescriptor (fd, name))

  fun inDescriptor (cell : cell) =
    let val WeftIn.Chunk {source = {device = {reader = PrimIO.RD {ioDesc, ...}, ...}, ...}, ...} = !(#chunk cell)
    in ioDesc end

  fun outDescriptor (out : outstream) = let val PrimIO.WR {ioDesc, ...} = StreamIO.writerOf (!out) in ioDesc end
  fun openIn path = descriptorIn (WeftFile.openIn path, path)
  fun openOut path = descriptorOut (WeftFile.openOut path, path)
  fun openAppend path = descriptorOut (WeftFile.openAppend path, path)
end

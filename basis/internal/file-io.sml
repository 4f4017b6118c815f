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

  (* Elements of `data` from `offset` up to `limit` may be taken without the lock or any other check. *)
  type cell =
    { data : PrimIO.elem vector ref, offset : int64 ref, limit : int64 ref, lock : WeftLock.t
    , chunk : (PrimIO.elem, int64, PrimIO.reader) WeftIn.chunk ref }

  fun modify ({data, offset, limit, lock, chunk} : cell) step =
    WeftLock.holding lock (fn () =>
      let val (result, (next, at) : StreamIO.instream) = step (!chunk, !offset)
      in
        if (_prim "identical" : PrimIO.elem vector * PrimIO.elem vector -> bool;) (!data, WeftIn.dataOf next) then ()
        else data := WeftIn.dataOf next;
        chunk := next;
        offset := at;
        limit := (if WeftLock.isNeeded () then 0 else WeftVector.length (!data));
        result
      end)

  structure Imperative =
    WeftImperativeIO
      (structure StreamIO = StreamIO
       type instream = cell
       fun mkInstream (chunk, offset) : cell =
         {data = ref (WeftIn.dataOf chunk), offset = ref offset, limit = ref 0, lock = WeftLock.new (),
           chunk = ref chunk}
       val modify = modify
       val exhausted = WeftIn.exhausted)

  open Imperative

  fun input1 (cell as {data, offset, limit, ...} : cell) =
    let val at = !offset
    in
      if at < !limit then (offset := WeftIndex.+ (at, 1); SOME (WeftVector.sub (!data, at)))
      else (WeftRaw.cold (); Imperative.input1 cell)
    end

  fun lookahead (cell as {data, offset, limit, ...} : cell) =
    if !offset < !limit then SOME (WeftVector.sub (!data, !offset))
    else (WeftRaw.cold (); Imperative.lookahead cell)

  fun endOfStream (cell as {offset, limit, ...} : cell) =
    !offset >= !limit andalso (WeftRaw.cold (); Imperative.endOfStream cell)

  fun take ({data, offset, ...} : cell, count) : PrimIO.vector =
    let val at = !offset in offset := at + count; WeftRaw.cast (WeftVector.extract (!data, at, count)) end

  fun inputN (cell as {offset, limit, ...} : cell, n) =
    if n > 0 andalso WeftIndex.fromInt n <= !limit - !offset then take (cell, WeftIndex.fromInt n)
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

(* The slice structures are beyond the specification's argument, which gives no way to make a writer's slices. *)
functor StreamIO
  (structure PrimIO : PRIM_IO
   structure Vector : MONO_VECTOR
   structure VectorSlice : MONO_VECTOR_SLICE
   structure Array : MONO_ARRAY
   structure ArraySlice : MONO_ARRAY_SLICE
   sharing type PrimIO.elem = Vector.elem = Array.elem = ArraySlice.elem
   sharing type PrimIO.vector = Vector.vector = Array.vector
   sharing type PrimIO.array = Array.array = ArraySlice.array
   sharing type PrimIO.array_slice = ArraySlice.slice
   val someElem : PrimIO.elem) :> STREAM_IO
  where type elem = PrimIO.elem
  where type vector = PrimIO.vector
  where type reader = PrimIO.reader
  where type writer = PrimIO.writer
  where type pos = PrimIO.pos =
  WeftStreamIO
    (structure PrimIO = PrimIO

     fun pack v = Vector.tabulate (WeftRaw.toInt (WeftVector.length v), fn i => WeftVector.sub (v, WeftIndex.fromInt i))

     fun unpack v =
       let val to = WeftArray.alloc (WeftIndex.fromInt (Vector.length v))
       in Vector.appi (fn (i, x) => WeftArray.update (to, WeftIndex.fromInt i, x)) v; WeftArray.freeze to end

     fun arraySlice (from, start, count) =
       ArraySlice.full (Array.tabulate (count, fn i => WeftArray.sub (from, WeftIndex.fromInt (start + i))))

     fun endsLine _ = false

     (* Positions are abstract here, so the only way to advance one is to read from it again. *)
     fun advance (reader, start, count : int64) =
       case (count >= 0, PrimIO.augmentReader reader) of
         (true, PrimIO.RD {readVec = SOME read, getPos = SOME get, setPos = SOME set, ...}) =>
           let
             val saved = get ()
             fun skip 0 = ()
               | skip n = case Vector.length (read n) of 0 => () | got => skip (n - got)
           in
             set start; skip (WeftRaw.toInt count); get () before set saved
           end
       | _ => raise IO.RandomAccessNotSupported

     (* Only TextIO and BinIO put streams directly on descriptors. *)
     fun descriptorWriter _ = raise IO.ClosedStream)

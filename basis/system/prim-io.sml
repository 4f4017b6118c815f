signature PRIM_IO =
sig
  type elem
  type vector
  type vector_slice
  type array
  type array_slice
  eqtype pos
  val compare : pos * pos -> order
  datatype reader = RD of
    { name : string, chunkSize : int
    , readVec : (int -> vector) option, readArr : (array_slice -> int) option
    , readVecNB : (int -> vector option) option, readArrNB : (array_slice -> int option) option
    , block : (unit -> unit) option, canInput : (unit -> bool) option, avail : unit -> int option
    , getPos : (unit -> pos) option, setPos : (pos -> unit) option
    , endPos : (unit -> pos) option, verifyPos : (unit -> pos) option
    , close : unit -> unit, ioDesc : WeftFile.iodesc option }
  datatype writer = WR of
    { name : string, chunkSize : int
    , writeVec : (vector_slice -> int) option, writeArr : (array_slice -> int) option
    , writeVecNB : (vector_slice -> int option) option, writeArrNB : (array_slice -> int option) option
    , block : (unit -> unit) option, canOutput : (unit -> bool) option
    , getPos : (unit -> pos) option, setPos : (pos -> unit) option
    , endPos : (unit -> pos) option, verifyPos : (unit -> pos) option
    , close : unit -> unit, ioDesc : WeftFile.iodesc option }
  val openVector : vector -> reader
  val nullRd : unit -> reader
  val nullWr : unit -> writer
  val augmentReader : reader -> reader
  val augmentWriter : writer -> writer
end

functor PrimIO
  (structure Vector : MONO_VECTOR
   structure VectorSlice : MONO_VECTOR_SLICE
   structure Array : MONO_ARRAY
   structure ArraySlice : MONO_ARRAY_SLICE
   sharing type Vector.elem = VectorSlice.elem = Array.elem = ArraySlice.elem
   sharing type Vector.vector = VectorSlice.vector = Array.vector = ArraySlice.vector
   sharing type VectorSlice.slice = ArraySlice.vector_slice
   sharing type Array.array = ArraySlice.array
   val someElem : Vector.elem
   eqtype pos
   val compare : pos * pos -> order) : PRIM_IO =
struct
  type elem = Vector.elem
  type vector = Vector.vector
  type vector_slice = VectorSlice.slice
  type array = Array.array
  type array_slice = ArraySlice.slice
  type pos = pos
  val compare = compare

  datatype reader = RD of
    { name : string, chunkSize : int
    , readVec : (int -> vector) option, readArr : (array_slice -> int) option
    , readVecNB : (int -> vector option) option, readArrNB : (array_slice -> int option) option
    , block : (unit -> unit) option, canInput : (unit -> bool) option, avail : unit -> int option
    , getPos : (unit -> pos) option, setPos : (pos -> unit) option
    , endPos : (unit -> pos) option, verifyPos : (unit -> pos) option
    , close : unit -> unit, ioDesc : WeftFile.iodesc option }

  datatype writer = WR of
    { name : string, chunkSize : int
    , writeVec : (vector_slice -> int) option, writeArr : (array_slice -> int) option
    , writeVecNB : (vector_slice -> int option) option, writeArrNB : (array_slice -> int option) option
    , block : (unit -> unit) option, canOutput : (unit -> bool) option
    , getPos : (unit -> pos) option, setPos : (pos -> unit) option
    , endPos : (unit -> pos) option, verifyPos : (unit -> pos) option
    , close : unit -> unit, ioDesc : WeftFile.iodesc option }

  fun unlessClosed (name, closed) function operation x =
    if !closed then raise IO.Io {name = name, function = function, cause = IO.ClosedStream} else operation x

  fun deliver (v, slice) =
    let val (array, start, _) = ArraySlice.base slice
    in Array.copyVec {src = v, dst = array, di = start}; Vector.length v end

  fun vectorReader (name, contents) =
    let
      val next = ref 0
      val closed = ref false
      fun checked function = unlessClosed (name, closed) function
      fun left () = Vector.length contents - !next
      fun readVec n =
        let
          val count = if n < 0 then raise Size else if n < left () then n else left ()
          val part = VectorSlice.vector (VectorSlice.slice (contents, !next, SOME count))
        in
          next := !next + count; part
        end
      fun readArr slice = deliver (readVec (ArraySlice.length slice), slice)
    in
      RD { name = name, chunkSize = if left () = 0 then 1 else left ()
         , readVec = SOME (checked "readVec" readVec), readArr = SOME (checked "readArr" readArr)
         , readVecNB = SOME (checked "readVecNB" (SOME o readVec)),
           readArrNB = SOME (checked "readArrNB" (SOME o readArr))
         , block = SOME (checked "block" ignore), canInput = SOME (checked "canInput" (fn () => true))
         , avail = checked "avail" (SOME o left), getPos = NONE, setPos = NONE, endPos = NONE, verifyPos = NONE
         , close = fn () => closed := true, ioDesc = NONE }
    end

  fun openVector contents = vectorReader ("<vector>", contents)
  fun nullRd () = vectorReader ("<null>", Vector.fromList [])

  fun nullWr () =
    let
      val closed = ref false
      fun checked function = unlessClosed ("<null>", closed) function
    in
      WR { name = "<null>", chunkSize = 1
         , writeVec = SOME (checked "writeVec" VectorSlice.length),
           writeArr = SOME (checked "writeArr" ArraySlice.length)
         , writeVecNB = SOME (checked "writeVecNB" (SOME o VectorSlice.length))
         , writeArrNB = SOME (checked "writeArrNB" (SOME o ArraySlice.length))
         , block = SOME (checked "block" ignore), canOutput = SOME (checked "canOutput" (fn () => true))
         , getPos = NONE, setPos = NONE, endPos = NONE, verifyPos = NONE, close = fn () =>
           closed := true, ioDesc = NONE }
    end

  fun either (NONE, other) = other
    | either (first, _) = first

  fun blocking (SOME block, SOME attempt) =
        let fun run x = (block () : unit; case attempt x of SOME result => result | NONE => run x) in SOME run end
    | blocking _ = NONE

  fun nonblocking (SOME isReady, SOME operation) = SOME (fn x => if isReady () then SOME (operation x) else NONE)
    | nonblocking _ = NONE

  (* Each operation from its counterpart on the other kind of sequence; `lift` maps over the result. *)
  fun readsVector lift = Option.map (fn readArr => fn n =>
    let val array = Array.array (n, someElem)
    in lift (fn got => ArraySlice.vector (ArraySlice.slice (array, 0, SOME got))) (readArr (ArraySlice.full array)) end)

  fun readsArray lift = Option.map (fn readVec => fn slice =>
    lift (fn v => deliver (v, slice)) (readVec (ArraySlice.length slice)))

  fun writesVector writeArr = Option.map (fn write => fn slice =>
    write (ArraySlice.full (Array.tabulate (VectorSlice.length slice, fn i => VectorSlice.sub (slice, i))))) writeArr

  fun writesArray writeVec = Option.map (fn write => write o VectorSlice.full o ArraySlice.vector) writeVec

  fun augmentReader (RD r) =
    let
      val readVec = either (#readVec r, readsVector (fn f => f) (#readArr r))
      val readArr = either (#readArr r, readsArray (fn f => f) (#readVec r))
      val readVecNB = either (#readVecNB r, readsVector Option.map (#readArrNB r))
      val readArrNB = either (#readArrNB r, readsArray Option.map (#readVecNB r))
    in
      RD { name = #name r, chunkSize = #chunkSize r
         , readVec = either (readVec, blocking (#block r, readVecNB))
         , readArr = either (readArr, blocking (#block r, readArrNB))
         , readVecNB = either (readVecNB, nonblocking (#canInput r, readVec))
         , readArrNB = either (readArrNB, nonblocking (#canInput r, readArr))
         , block = #block r, canInput = #canInput r, avail = #avail r, getPos = #getPos r, setPos = #setPos r
         , endPos = #endPos r, verifyPos = #verifyPos r, close = #close r, ioDesc = #ioDesc r }
    end

  fun augmentWriter (WR w) =
    let
      val writeVec = either (#writeVec w, writesVector (#writeArr w))
      val writeArr = either (#writeArr w, writesArray (#writeVec w))
      val writeVecNB = either (#writeVecNB w, writesVector (#writeArrNB w))
      val writeArrNB = either (#writeArrNB w, writesArray (#writeVecNB w))
    in
      WR { name = #name w, chunkSize = #chunkSize w
         , writeVec = either (writeVec, blocking (#block w, writeVecNB))
         , writeArr = either (writeArr, blocking (#block w, writeArrNB))
         , writeVecNB = either (writeVecNB, nonblocking (#canOutput w, writeVec))
         , writeArrNB = either (writeArrNB, nonblocking (#canOutput w, writeArr))
         , block = #block w, canOutput = #canOutput w, getPos = #getPos w, setPos = #setPos w
         , endPos = #endPos w, verifyPos = #verifyPos w, close = #close w, ioDesc = #ioDesc w }
    end
end

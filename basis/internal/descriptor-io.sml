(* Readers and writers on file descriptors, for sequences of bytes or characters. *)
functor WeftDescriptorIO
  (structure PrimIO : PRIM_IO where type pos = int64
   val vectorBase : PrimIO.vector_slice -> PrimIO.vector * int * int
   val arrayBase : PrimIO.array_slice -> PrimIO.array * int * int) =
struct
  fun vectorRange slice : PrimIO.elem vector * int64 * int64 =
    let val (v, start, count) = vectorBase slice
    in (WeftRaw.cast v, WeftIndex.fromInt start, WeftIndex.fromInt count) end

  fun arrayRange slice : PrimIO.elem array * int64 * int64 =
    let val (a, start, count) = arrayBase slice
    in (WeftRaw.cast a, WeftIndex.fromInt start, WeftIndex.fromInt count) end

  fun readVec target n : PrimIO.vector =
    WeftRaw.cast (WeftFile.readVector target (WeftIndex.fromInt n) : PrimIO.elem vector)
  fun readArr target slice = WeftRaw.toInt (WeftFile.readArray target (arrayRange slice))
  fun writeVec target slice = WeftRaw.toInt (WeftFile.write WeftC.storeVector target (vectorRange slice))
  fun writeArr target slice = WeftRaw.toInt (WeftFile.write WeftC.storeArray target (arrayRange slice))

  fun unlessClosed closed operation x = if !closed then raise IO.ClosedStream else operation x
  fun closer (fd, closed) () = if !closed then () else (closed := true; WeftOut.closeDescriptor fd)

  fun positions (fd, closed) =
    let
      val seekable = (_import "weft_sys_regular_size" pure : int64 -> int64;) fd >= 0
      fun offer operation = if seekable then SOME (unlessClosed closed operation) else NONE
    in
      { get = offer (fn () => WeftFile.position fd), set = offer (fn offset => WeftFile.setPosition (fd, offset))
      , last = offer (fn () => WeftError.check (WeftFile.size fd)) }
    end

  fun reader (fd, name) =
    let
      val closed = ref false
      fun offer operation = SOME (unlessClosed closed operation)
      fun ifReady operation x = if WeftFile.ready (fd, false, false) then SOME (operation (fd, true) x) else NONE
      fun avail () =
        let val left = WeftFile.remaining fd
        in if left < 0 then NONE else SOME (WeftRaw.toInt left) handle Overflow => NONE end
      val {get, set, last} = positions (fd, closed)
    in
      PrimIO.RD
        { name = name, chunkSize = 32768, readVec = offer (readVec (fd, true)), readArr = offer (readArr (fd, true))
        , readVecNB = offer (ifReady readVec), readArrNB = offer (ifReady readArr)
        , block = offer (fn () => ignore (WeftFile.ready (fd, false, true)))
        , canInput = offer (fn () => WeftFile.ready (fd, false, false)), avail = unlessClosed closed avail
        , getPos = get, setPos = set, endPos = last, verifyPos = get
        , close = closer (fd, closed), ioDesc = SOME (WeftFile.Iodesc fd) }
    end

  fun writer (fd, name, chunkSize) =
    let
      val closed = ref false
      fun offer operation = SOME (unlessClosed closed operation)
      (* A pipe that is ready has room for only this much. *)
      fun ifReady (store, range) slice =
        let
          val (from, start, count) = range slice
          val safe = if WeftFile.size fd >= 0 then count else WeftRaw.min (count, WeftC.constant "PIPE_BUF")
        in
          if WeftFile.ready (fd, true, false) then
            SOME (WeftRaw.toInt (WeftFile.write store (fd, true) (from, start, safe)))
          else NONE
        end
      val {get, set, last} = positions (fd, closed)
    in
      PrimIO.WR
        { name = name, chunkSize = chunkSize, writeVec = offer (writeVec (fd, true)),
          writeArr = offer (writeArr (fd, true))
        , writeVecNB = offer (ifReady (WeftC.storeVector, vectorRange))
        , writeArrNB = offer (ifReady (WeftC.storeArray, arrayRange))
        , block = offer (fn () => ignore (WeftFile.ready (fd, true, true)))
        , canOutput = offer (fn () => WeftFile.ready (fd, true, false))
        , getPos = get, setPos = set, endPos = last, verifyPos = get
        , close = closer (fd, closed), ioDesc = SOME (WeftFile.Iodesc fd) }
    end
end

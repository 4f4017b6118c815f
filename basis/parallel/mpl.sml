structure MPL =
struct
  structure File :>
  sig
    type t
    exception Closed
    val openFile : string -> t
    val closeFile : t -> unit
    val size : t -> int
    val readChar : t -> int -> char
    val readWord8 : t -> int -> word8
    val unsafeReadChar : t -> int -> char
    val unsafeReadWord8 : t -> int -> word8
    val readChars : t -> int -> char ArraySlice.slice -> unit
    val readWord8s : t -> int -> word8 ArraySlice.slice -> unit
  end =
  struct
    (* Read by position rather than mapped, so that a file that shrinks gives an exception and not a signal. *)
    type t = {fd : int64, size : int64, isOpen : bool ref}
    exception Closed

    fun openFile path =
      let
        val fd = WeftFile.openPath (path, WeftC.constant "O_RDONLY", 0)
        val size = WeftError.check (WeftFile.size fd) handle e => (WeftOut.closeDescriptor fd; raise e)
      in
        {fd = fd, size = size, isOpen = ref true}
      end

    fun checkOpen (file : t) = if !(#isOpen file) then () else raise Closed
    fun closeFile file = (checkOpen file; #isOpen file := false; WeftOut.closeDescriptor (#fd file))
    fun size file = (checkOpen file; WeftRaw.toInt (#size file))

    fun readInto (file as {fd, size, ...} : t) offset slice =
      let
        val (to, start, count) = WeftArraySlice.window slice
        val offset = WeftIndex.fromInt offset
        fun piece (done, wanted) =
          WeftC.withMemory wanted (fn memory =>
            let
              val got = WeftError.check (WeftC.wait (fn () =>
                (_import "weft_sys_read_at" blocking : int64 * word64 * int64 * int64 -> int64;)
                  (fd, memory, wanted, offset + done)))
            in
              WeftC.loadArray (to, start + done, memory, got); got
            end)
      in
        checkOpen file;
        WeftIndex.checkRange (size, offset, count);
        if WeftFile.byPieces (count, fn () => true, piece) = count then () else WeftError.failWith "EIO"
      end

    fun readOne file offset =
      let val to = WeftArray.alloc 1 in readInto file offset (ArraySlice.full to); WeftArray.sub (to, 0) end

    val readChars = readInto
    val readWord8s = readInto
    val readChar = readOne
    val readWord8 = readOne
    val unsafeReadChar = readOne
    val unsafeReadWord8 = readOne
  end

  (* MPL's local collections are weft's minor ones, and its concurrent collections are the major ones. *)
  structure GC =
  struct
    local
      open WeftStatistics
      fun none () : intinf = 0
    in
      fun bytesAllocated () = large (WeftStatistics.bytesAllocated ())
      fun currentHeapSize () = large (heapSize ())
      fun numLocalGCs () = large (minorCollections ())
      fun localGCTime () = WeftTime.fromInt64 (minorTime ())
      val bytesInScopeForLocal = bytesAllocated
      fun localBytesReclaimed () = bytesAllocated () - large (bytesPromoted ())
      fun numCCs () = large (majorCollections ())
      fun ccTime () = WeftTime.fromInt64 (majorTime ())
      val numRootCCs = numCCs
      val rootCCTime = ccTime

      (* These count work that weft's collector does not do, or does not count apart. *)
      fun promoTime () = WeftTime.fromInt64 0
      val internalCCTime = promoTime
      val numInternalCCs = none
      val ccBytesReclaimed = none
      val bytesInScopeForCC = none
      val rootBytesReclaimed = none
      val internalBytesReclaimed = none
      val numberDisentanglementChecks = none
      val numberEntanglements = none
      val numberSuspectsMarked = none
      val numberSuspectsCleared = none
      val bytesPinnedEntangled = none
      val bytesPinnedEntangledWatermark = none
      val maxStackSizeForHeartbeat = none
      val maxStackFramesWalkedForHeartbeat = none
    end
  end
end

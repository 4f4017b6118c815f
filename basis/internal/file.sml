(* File descriptors, below both the streams and Posix. Elements are bytes or characters. *)
structure WeftFile =
struct
  datatype iodesc = Iodesc of int64

  val check = WeftError.check

  (* A NUL inside would silently name something else. *)
  fun cString (text : string) =
    let fun clean i = i < 0 orelse WeftVector.sub (text, i) <> #"\000" andalso clean (i - 1)
    in if clean (WeftVector.length text - 1) then text ^ "\000" else WeftError.failWith "EINVAL" end

  fun withCString text use = WeftC.withBytes (cString text) (fn (memory, _) => use memory)

  val readableAndWritable : int64 = 438

  fun openPath (path, flags, permissions) =
    withCString path (fn memory => check (WeftC.wait (fn () =>
      (_import "weft_sys_open" blocking : word64 * int64 * int64 -> int64;) (memory, flags, permissions))))

  fun openStream (function, path, flags) =
    openPath (path, flags, readableAndWritable)
    handle cause => raise IO.Io {name = path, function = function, cause = cause}

  fun openIn path = openStream ("openIn", path, WeftC.constant "O_RDONLY")
  fun creating () = WeftC.constant "O_WRONLY" + WeftC.constant "O_CREAT"
  fun openOut path = openStream ("openOut", path, creating () + WeftC.constant "O_TRUNC")

  fun trySeek (fd, offset, whence) =
    (_import "weft_sys_seek" : int64 * int64 * int64 -> int64;) (fd, offset, WeftC.constant whence)

  fun openAppend path =
    let val fd = openStream ("openAppend", path, creating () + WeftC.constant "O_APPEND")
    in trySeek (fd, 0, "SEEK_END"); fd end

  fun position fd = check (trySeek (fd, 0, "SEEK_CUR"))
  fun setPosition (fd, offset) = WeftError.require (trySeek (fd, offset, "SEEK_SET"))

  (* Negative unless this is a regular file. *)
  fun size fd = (_import "weft_sys_regular_size" : int64 -> int64;) fd

  fun remaining fd = let val total = size fd in if total < 0 then total else WeftRaw.max (0, total - position fd) end

  (* Whether a transfer would proceed at once, after waiting for that if `patient`. *)
  fun ready (fd, writing, patient) =
    let fun call () = (_import "weft_sys_ready" blocking : int64 * bool * bool -> int64;) (fd, writing, patient)
    in check (if patient then WeftWait.whenReady (fd, writing, true) call else call ()) > 0 end

  (* The most that passes through C memory at a time: it stays in the cache, and below malloc's mmap threshold. *)
  val piece : int64 = 65536

  (* A patient call waits even if the descriptor is non-blocking. *)
  fun readPiece (fd, patient, count) deliver =
    WeftC.withMemory count (fn memory =>
      deliver (memory, check (WeftWait.whenReady (fd, false, patient) (fn () =>
        (_import "weft_sys_read" blocking : int64 * word64 * int64 * bool -> int64;) (fd, memory, count, patient)))))

  (* Moves up to `count` elements by pieces. A failure after some progress is left for the next call to meet. *)
  fun byPieces (count, mayContinue, step : int64 * int64 -> int64) =
    let
      fun from done =
        let
          val wanted = WeftRaw.min (piece, count - done)
          val moved = if done = 0 then step (done, wanted) else step (done, wanted) handle WeftError.SysErr _ => 0
        in
          if moved = wanted andalso done + moved < count andalso mayContinue () then from (done + moved)
          else done + moved
        end
    in
      from 0
    end

  fun readArray (fd, patient) (to, start, count) =
    byPieces (count, fn () => size fd >= 0, fn (done, wanted) =>
      readPiece (fd, patient, wanted) (fn (memory, got) => (WeftC.loadArray (to, start + done, memory, got); got)))

  fun readVector (fd, patient) count =
    let val expected = if count > piece then WeftRaw.min (count, remaining fd) else 0
    in
      if count < 0 then raise Size
      else if expected <= piece then readPiece (fd, patient, WeftRaw.min (count, piece)) WeftC.loadVector
      else
        let
          val to = WeftArray.alloc expected
          val got = readArray (fd, patient) (to, 0, expected)
        in
          WeftVector.extract (WeftArray.freeze to, 0, got)
        end
    end

  (* `store` is WeftC.storeArray or WeftC.storeVector. *)
  fun write store (fd, patient) (from, start, count) =
    byPieces (count, fn () => true, fn (done, wanted) =>
      WeftC.withMemory wanted (fn memory =>
        ( store (memory, from, start + done, wanted) : unit
        ; check (WeftWait.write (fd, memory, wanted, patient)) )))
end

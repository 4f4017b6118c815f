structure WeftPosixIO =
struct
  open WeftPosixTypes

  structure Bin =
    WeftDescriptorIO (structure PrimIO = BinPrimIO val vectorBase = Word8VectorSlice.base val arrayBase =
      Word8ArraySlice.base)

  structure Text =
    WeftDescriptorIO (structure PrimIO = TextPrimIO val vectorBase = CharVectorSlice.base val arrayBase =
      CharArraySlice.base)

  fun control (fd, command, argument) =
    check ((_import "weft_sys_fcntl" : int64 * int64 * int64 -> int64;) (fd, constant command, argument))

  fun pipeWith flags =
    let val ends : int64 array = WeftArray.alloc 2
    in
      require ((_import "weft_sys_pipe" : int64 * int64 array -> int64;) (flags, ends));
      {infd = Fd (WeftArray.sub (ends, 0)), outfd = Fd (WeftArray.sub (ends, 1))}
    end

  fun pipe () = pipeWith 0
  fun dupfd {old = Fd old, base = Fd base} = Fd (control (old, "F_DUPFD", base))
  fun dup fd = dupfd {old = fd, base = Fd 0}
  fun dup2 {old = Fd old, new = Fd new} = require ((_import "weft_sys_dup2" : int64 * int64 -> int64;) (old, new))
  fun close (Fd fd) = WeftOut.closeDescriptor fd
  fun readVec (Fd fd, count) = Bin.readVec (fd, false) count
  fun readArr (Fd fd, slice) = Bin.readArr (fd, false) slice
  fun writeVec (Fd fd, slice) = Bin.writeVec (fd, false) slice
  fun writeArr (Fd fd, slice) = Bin.writeArr (fd, false) slice

  structure FD =
  struct
    structure Flags = WeftBitFlags (val names = ["FD_CLOEXEC"])
    open Flags
    val cloexec = named "FD_CLOEXEC"
  end

  structure O = WeftPosixFileSys.O

  (* The one of `choices` whose constant has this value. *)
  fun decode (nameOf, choices) value = valOf (List.find (fn choice => nameOf choice = value) choices)

  fun getfd (Fd fd) = FD.fromBits (control (fd, "F_GETFD", 0))
  fun setfd (Fd fd, flags) = ignore (control (fd, "F_SETFD", FD.bits flags))
  fun setfl (Fd fd, flags) = ignore (control (fd, "F_SETFL", O.bits flags))

  fun getfl (Fd fd) =
    let val flags = control (fd, "F_GETFL", 0)
    in
      ( O.fromBits flags
      , decode (O.bits o WeftPosixFileSys.modeFlag, [O_RDONLY, O_WRONLY, O_RDWR])
        (O.andb (flags, constant "O_ACCMODE")) )
    end

  datatype whence = SEEK_SET | SEEK_CUR | SEEK_END
  datatype lock_type = F_RDLCK | F_WRLCK | F_UNLCK

  fun whenceName whence = case whence of SEEK_SET => "SEEK_SET" | SEEK_CUR => "SEEK_CUR" | SEEK_END => "SEEK_END"
  fun lockCode kind = constant (case kind of F_RDLCK => "F_RDLCK" | F_WRLCK => "F_WRLCK" | F_UNLCK => "F_UNLCK")
  fun lseek (Fd fd, offset, whence) = check (WeftFile.trySeek (fd, offset, whenceName whence))
  fun fsync (Fd fd) = require (WeftC.wait (fn () => (_import "weft_sys_fsync" blocking : int64 -> int64;) fd))

  structure FLock =
  struct
    type flock = {ltype : lock_type, whence : whence, start : int64, len : int64, pid : pid option}
    fun flock (lock : flock) = lock
    fun ltype (lock : flock) = #ltype lock
    fun whence (lock : flock) = #whence lock
    fun start (lock : flock) = #start lock
    fun len (lock : flock) = #len lock
    fun pid (lock : flock) = #pid lock
  end

  fun lock command (Fd fd, {ltype, whence, start, len, ...} : FLock.flock) : FLock.flock =
    WeftC.withMemory 40 (fn fields =>
      let fun field i = WeftC.loadNumber (fields, i)
      in
        WeftC.storeNumbers (fields, [lockCode ltype, constant (whenceName whence), start, len, 0]);
        require (WeftC.wait (fn () =>
          (_import "weft_sys_lock" blocking : int64 * int64 * word64 -> int64;) (fd, constant command, fields)));
        { ltype = decode (lockCode, [F_RDLCK, F_WRLCK, F_UNLCK]) (field 0)
        , whence = decode (constant o whenceName, [SEEK_SET, SEEK_CUR, SEEK_END]) (field 1)
        , start = field 2, len = field 3, pid = if field 4 > 0 then SOME (Pid (field 4)) else NONE }
      end)

  fun getlk request = lock "F_GETLK" request
  fun setlk request = lock "F_SETLK" request

  fun setlkw request =
    let fun isTaken error = List.exists (fn name => error = WeftError.Errno (constant name)) ["EAGAIN", "EACCES"]
    in
      if WeftFiber.canWait () then
        WeftWait.retry (fn () =>
          SOME (setlk request) handle e as WeftError.SysErr (_, SOME error) => if isTaken error then NONE else raise e)
      else lock "F_SETLKW" request
    end

  (* These work in either blocking mode, and leave the descriptor's flags alone. *)
  fun mkBinReader {fd = Fd fd, name, initBlkMode = _ : bool} = Bin.reader (fd, name)
  fun mkTextReader {fd = Fd fd, name, initBlkMode = _ : bool} = Text.reader (fd, name)

  fun makeWriter writer {fd = Fd fd, name : string, appendMode, initBlkMode = _ : bool, chunkSize : int} =
    (if appendMode then ignore (WeftFile.trySeek (fd, 0, "SEEK_END")) else (); writer (fd, name, chunkSize))

  fun mkBinWriter settings = makeWriter Bin.writer settings
  fun mkTextWriter settings = makeWriter Text.writer settings
end

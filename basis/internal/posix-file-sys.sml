structure WeftPosixFileSys =
struct
  open WeftFileSystem WeftPosixTypes

  fun fdToWord (Fd fd) = WeftRaw.toWord fd
  fun wordToFD word = Fd (WeftRaw.fromWord word)
  fun fdToIOD (Fd fd) = WeftFile.Iodesc fd
  fun iodToFD (WeftFile.Iodesc fd) = SOME (Fd fd)

  val opendir = openDir
  val readdir = readDir
  val rewinddir = rewindDir
  val closedir = closeDir
  val chdir = chDir
  val getcwd = getDir
  val unlink = remove
  val rmdir = rmDir
  val readlink = readLink
  val utime = setTimes
  val stdin = Fd 0
  val stdout = Fd 1
  val stderr = Fd 2

  structure S =
  struct
    structure Flags = WeftBitFlags (val names = ["S_IRWXU", "S_IRWXG", "S_IRWXO", "S_ISUID", "S_ISGID", "S_ISVTX"])
    open Flags
    type mode = flags
    val irwxu = named "S_IRWXU"
    val irusr = named "S_IRUSR"
    val iwusr = named "S_IWUSR"
    val ixusr = named "S_IXUSR"
    val irwxg = named "S_IRWXG"
    val irgrp = named "S_IRGRP"
    val iwgrp = named "S_IWGRP"
    val ixgrp = named "S_IXGRP"
    val irwxo = named "S_IRWXO"
    val iroth = named "S_IROTH"
    val iwoth = named "S_IWOTH"
    val ixoth = named "S_IXOTH"
    val isuid = named "S_ISUID"
    val isgid = named "S_ISGID"
  end

  structure O =
  struct
    structure Flags = WeftBitFlags (val names = ["O_APPEND", "O_EXCL", "O_NOCTTY", "O_NONBLOCK", "O_SYNC", "O_TRUNC"])
    open Flags
    val append = named "O_APPEND"
    val excl = named "O_EXCL"
    val noctty = named "O_NOCTTY"
    val nonblock = named "O_NONBLOCK"
    val sync = named "O_SYNC"
    val trunc = named "O_TRUNC"
  end

  fun modeFlag mode = O.named (case mode of O_RDONLY => "O_RDONLY" | O_WRONLY => "O_WRONLY" | O_RDWR => "O_RDWR")

  fun openWith (path, mode, flags, permissions) =
    Fd (WeftFile.openPath (path, O.bits (O.flags (modeFlag mode :: flags)), permissions))

  fun openf (path, mode, flags) = openWith (path, mode, [flags], 0)
  fun createf (path, mode, flags, permissions) = openWith (path, mode, [O.named "O_CREAT", flags], S.bits permissions)
  fun creat (path, permissions) = createf (path, O_WRONLY, O.trunc, permissions)
  fun umask mask = S.fromBits ((_import "weft_sys_umask" : int64 -> int64;) (S.bits mask))
  fun link {old, new} = require ((_import "weft_sys_link" : string * string -> int64;) (cString old, cString new))
  fun symlink {old, new} = require ((_import "weft_sys_symlink" : string * string -> int64;) (cString old, cString new))
  fun mkdir (path, mode) = makeDirectory (path, S.bits mode)
  fun mkfifo (path, mode) = require ((_import "weft_sys_mkfifo" : string * int64 -> int64;) (cString path, S.bits mode))

  datatype dev = Device of int64
  datatype ino = Inode of int64
  fun wordToDev word = Device (WeftRaw.fromWord word)
  fun devToWord (Device n) = WeftRaw.toWord n
  fun wordToIno word = Inode (WeftRaw.fromWord word)
  fun inoToWord (Inode n) = WeftRaw.toWord n

  structure ST =
  struct
    type stat = status
    fun isDir status = isKind "S_IFDIR" status
    fun isChr status = isKind "S_IFCHR" status
    fun isBlk status = isKind "S_IFBLK" status
    fun isReg status = isKind "S_IFREG" status
    fun isFIFO status = isKind "S_IFIFO" status
    fun isLink status = isKind "S_IFLNK" status
    fun isSock status = isKind "S_IFSOCK" status
    fun mode (status : stat) = S.fromBits (#mode status)
    fun ino (status : stat) = Inode (#inode status)
    fun dev (status : stat) = Device (#device status)
    fun nlink (status : stat) = WeftRaw.toInt (#links status)
    fun uid (status : stat) = Uid (#user status)
    fun gid (status : stat) = Gid (#group status)
    fun size (status : stat) = #size status
    fun atime (status : stat) = #accessed status
    fun mtime (status : stat) = #modified status
    fun ctime (status : stat) = #changed status
  end

  fun fstat (Fd fd) = WeftFileSystem.fstat fd
  fun chmod (path, mode) = require ((_import "weft_sys_chmod" : string * int64 -> int64;) (cString path, S.bits mode))
  fun fchmod (Fd fd, mode) = require ((_import "weft_sys_fchmod" : int64 * int64 -> int64;) (fd, S.bits mode))

  fun chown (path, Uid user, Gid group) =
    require ((_import "weft_sys_chown" : string * int64 * int64 -> int64;) (cString path, user, group))

  fun fchown (Fd fd, Uid user, Gid group) =
    require ((_import "weft_sys_fchown" : int64 * int64 * int64 -> int64;) (fd, user, group))

  fun ftruncate (Fd fd, size) = require ((_import "weft_sys_ftruncate" : int64 * int64 -> int64;) (fd, size))
  fun limit reply = Option.map (WeftRaw.toWord o WeftReply.number) (WeftReply.optional reply)

  fun pathconf (path, name) =
    limit ((_import "weft_sys_pathconf" : string * int64 -> int64;) (cString path, property ("_PC_", name)))

  fun fpathconf (Fd fd, name) =
    limit ((_import "weft_sys_fpathconf" : int64 * int64 -> int64;) (fd, property ("_PC_", name)))
end

structure WeftPosixTypes =
struct
  datatype pid = Pid of int64
  datatype uid = Uid of int64
  datatype gid = Gid of int64
  datatype signal = Signal of int64
  datatype file_desc = Fd of int64
  datatype open_mode = O_RDONLY | O_WRONLY | O_RDWR

  val check = WeftError.check
  val require = WeftError.require
  val constant = WeftC.constant
  val cString = WeftFile.cString

  (* A constant that the user names, as for sysconf. *)
  fun property (prefix, name) = check (constant (prefix ^ name))
end

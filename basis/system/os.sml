structure OS : OS =
struct
  structure FileSys = WeftOSFileSys
  structure IO = WeftOSIO
  structure Path = WeftOSPath
  structure Process = WeftOSProcess

  datatype syserror = datatype WeftError.syserror
  exception SysErr = WeftError.SysErr

  val errorMsg = WeftError.errorMsg
  val errorName = WeftError.errorName
  val syserror = WeftError.syserror
end

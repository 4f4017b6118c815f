structure WeftOSProcess =
struct
  (* An exit code, or 256 plus the signal that ended the process. *)
  datatype status = Status of int64

  val success = Status 0
  val failure = Status 1
  fun isSuccess status = status = success
  fun code (Status n) = if n > 255 then 1 else n
  val atExit = WeftMain.atExit
  fun exit status = WeftMain.exit (code status)
  fun terminate status = WeftMain.terminate (code status)

  fun system command = Status (WeftProcess.system command)

  fun getEnv name =
    WeftReply.optional ((_import "weft_sys_getenv" : string * int64 -> int64;) (name, WeftVector.length name))

  fun sleep time =
    if WeftFiber.canWait () then WeftFiber.ask (WeftFiber.Wait ([], WeftTime.toTimeout time))
    else ignore (WeftC.wait (fn () => (_import "weft_sys_sleep" blocking : int64 -> int64;) (WeftTime.toTimeout time)))
end

structure WeftOSProcess =
struct
  (* An exit code, or the negated number of the signal that ended the process. *)
  datatype status = Status of int64

  val success = Status 0
  val failure = Status 1
  fun isSuccess status = status = success
  fun code (Status n) = if n < 0 then 1 else n
  val atExit = WeftMain.atExit
  fun exit status = WeftMain.exit (code status)
  fun terminate status = WeftMain.terminate (code status)

  fun system command =
    let
      val ending = WeftC.withBytes (WeftFile.cString command) (fn (text, _) =>
        WeftError.check (WeftC.wait (fn () => (_import "weft_sys_system" blocking : word64 -> int64;) text)))
    in
      Status (if ending < 256 then ending else 256 - ending)
    end

  fun getEnv name =
    WeftReply.optional ((_import "weft_sys_getenv" : string * int64 -> int64;) (name, WeftRaw.length name))

  fun sleep time =
    ignore (WeftC.wait (fn () => (_import "weft_sys_sleep" blocking : int64 -> int64;) (WeftTime.toTimeout time)))
end

structure WeftPosixProcess =
struct
  open WeftPosixTypes

  fun wordToPid word = Pid (WeftRaw.fromWord word)
  fun pidToWord (Pid pid) = WeftRaw.toWord pid
  fun fork () =
    let
      val result = (WeftFiber.hold (); (_import "weft_sys_fork" : unit -> int64;) ())
    in
      if result = 0 then WeftFiber.continueAlone () else ();
      WeftFiber.release ();
      case check result of 0 => NONE | child => SOME (Pid child)
    end

  val environ = WeftProcess.environ

  fun replace searchPath (program, arguments, environment) =
    let val (arguments, environment) = (WeftProcess.packed arguments, WeftProcess.packed environment)
    in
      WeftError.fail (WeftError.Errno
        (~ ((_import "weft_sys_exec" : string * bool * string * int64 * string * int64 -> int64;)
        (cString program, searchPath, arguments, WeftVector.length arguments, environment,
          WeftVector.length environment))))
    end

  fun exece command = replace false command
  fun exec (path, arguments) = replace false (path, arguments, environ ())
  fun execp (file, arguments) = replace true (file, arguments, environ ())

  fun spawn command = Pid (WeftProcess.spawn command)

  datatype waitpid_arg = W_ANY_CHILD | W_CHILD of pid | W_SAME_GROUP | W_GROUP of pid
  datatype exit_status = W_EXITED | W_EXITSTATUS of word8 | W_SIGNALED of signal | W_STOPPED of signal

  fun fromEnding (ending : int64) =
    if ending = 0 then W_EXITED
    else if ending < 256 then W_EXITSTATUS ((_prim "convert" : int64 -> word8;) ending)
    else if ending < 512 then W_SIGNALED (Signal (ending - 256))
    else W_STOPPED (Signal (ending - 512))

  fun fromStatus (WeftOSProcess.Status ending) = fromEnding ending

  structure W =
  struct
    structure Flags = WeftBitFlags (val names = ["WUNTRACED"])
    open Flags
    val untraced = named "WUNTRACED"
  end

  (* The child, or process 0 if none is ready, and how it ended. *)
  fun await (which, flags) =
    let
      val target =
        case which of W_ANY_CHILD => ~1 | W_CHILD (Pid pid) => pid | W_SAME_GROUP => 0 | W_GROUP (Pid pid) => ~ pid
      val (child, ending) = WeftProcess.await (target, flags)
    in
      (Pid child, ending)
    end

  fun waitpid (which, flags) =
    let val (child, ending) = await (which, W.bits (W.flags flags)) in (child, fromEnding ending) end
  fun wait () = waitpid (W_ANY_CHILD, [])

  fun waitpid_nh (which, flags) =
    case waitpid (which, W.named "WNOHANG" :: flags) of
      (Pid 0, _) => NONE
    | answer => SOME answer

  fun code (status : word8) = (_prim "convert" : word8 -> int64;) status
  fun exit status = WeftMain.terminate (code status)

  datatype killpid_arg = K_PROC of pid | K_SAME_GROUP | K_GROUP of pid

  fun kill (which, Signal signal) =
    require ((_import "weft_sys_kill" : int64 * int64 -> int64;)
      (case which of K_PROC (Pid pid) => pid | K_SAME_GROUP => 0 | K_GROUP (Pid pid) => ~ pid, signal))

  (* Rounded up, since no seconds at all would cancel the alarm. *)
  fun alarm time =
    let val seconds = (WeftRaw.min (WeftTime.toTimeout time, 4000000000000000000) + 999999999) div 1000000000
    in WeftTime.fromParts ((_import "weft_sys_alarm" : int64 -> int64;) seconds, 0) end

  fun pause () = require (WeftC.wait (fn () => (_import "weft_sys_pause" blocking : unit -> int64;) ()))
  fun sleep time = (WeftOSProcess.sleep time; WeftTime.fromInt64 0)
end

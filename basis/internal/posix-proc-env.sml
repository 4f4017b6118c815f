structure WeftPosixProcEnv =
struct
  open WeftPosixTypes

  fun uidToWord (Uid id) = WeftRaw.toWord id
  fun wordToUid word = Uid (WeftRaw.fromWord word)
  fun gidToWord (Gid id) = WeftRaw.toWord id
  fun wordToGid word = Gid (WeftRaw.fromWord word)
  fun getpid () = Pid ((_import "weft_sys_getpid" : unit -> int64;) ())
  fun getppid () = Pid ((_import "weft_sys_getppid" : unit -> int64;) ())
  fun getpgrp () = Pid ((_import "weft_sys_getpgrp" : unit -> int64;) ())
  fun getuid () = Uid ((_import "weft_sys_getuid" : unit -> int64;) ())
  fun geteuid () = Uid ((_import "weft_sys_geteuid" : unit -> int64;) ())
  fun getgid () = Gid ((_import "weft_sys_getgid" : unit -> int64;) ())
  fun getegid () = Gid ((_import "weft_sys_getegid" : unit -> int64;) ())
  fun setuid (Uid id) = require ((_import "weft_sys_setuid" : int64 -> int64;) id)
  fun setgid (Gid id) = require ((_import "weft_sys_setgid" : int64 -> int64;) id)
  fun getgroups () =
    map (Gid o WeftReply.number) (WeftReply.strings ((_import "weft_sys_getgroups" : unit -> int64;) ()))
  fun getlogin () = WeftReply.string (WeftC.wait (fn () => (_import "weft_sys_getlogin" blocking : unit -> int64;) ()))
  fun setsid () = Pid (check ((_import "weft_sys_setsid" : unit -> int64;) ()))

  fun setpgid {pid, pgid} =
    let val (Pid process, Pid group) = (getOpt (pid, Pid 0), getOpt (pgid, Pid 0))
    in require ((_import "weft_sys_setpgid" : int64 * int64 -> int64;) (process, group)) end

  fun uname () =
    ListPair.zip (["sysname", "nodename", "release", "version", "machine"],
                  WeftReply.strings ((_import "weft_sys_uname" : unit -> int64;) ()))

  fun time () = WeftTime.fromParts (WeftTime.clock "CLOCK_REALTIME" div 1000000000, 0)

  fun times () =
    let val (self, children, time) = (WeftUsage.self (), WeftUsage.children (), WeftTime.fromInt64)
    in
      { elapsed = time (WeftTime.clock "CLOCK_MONOTONIC"), utime = time (#user self), stime = time (#system self)
      , cutime = time (#user children), cstime = time (#system children) }
    end

  val getenv = WeftOSProcess.getEnv
  val environ = WeftPosixProcess.environ
  fun ctermid () = WeftC.loadString ((_import "ctermid" : word64 -> word64;) 0w0)
  fun ttyname (Fd fd) =
    WeftReply.string (WeftC.wait (fn () => (_import "weft_sys_ttyname" blocking : int64 -> int64;) fd))
  fun isatty (Fd fd) = WeftOut.isTerminal fd

  fun sysconf name =
    case WeftReply.optional ((_import "weft_sys_sysconf" : int64 -> int64;) (property ("_SC_", name))) of
      SOME value => WeftRaw.toWord (WeftReply.number value)
    | NONE => WeftError.failWith "EINVAL"
end

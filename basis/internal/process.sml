(* Starting child processes and waiting for them. In a program with threads, a wait holds no worker. *)
structure WeftProcess =
struct
  fun environ () = WeftReply.strings ((_import "weft_sys_environ" : unit -> int64;) ())
  fun packed strings = concat (map WeftFile.cString strings)

  (* `streams` lists the child's descriptors 0, 1 and 2: each is that very descriptor, or above 2. *)
  fun spawn {program, searchPath, arguments, environment, streams : int64 list} =
    let val (arguments, environment) = (packed arguments, packed environment)
    in
      WeftError.check ((_import "weft_sys_spawn" : string * bool * string * int64 * string * int64 * int64 vector -> int64;)
        ( WeftFile.cString program, searchPath, arguments, WeftVector.length arguments, environment
        , WeftVector.length environment, vector streams ))
    end

  (* The child, or 0 if none is ready, and how it ended. The arguments are those of `waitpid`. *)
  fun await (target, flags) =
    let
      val hasty = (_prim "orb" : int64 * int64 -> int64;) (flags, WeftC.constant "WNOHANG")
      fun call flags =
        WeftError.check (WeftC.wait (fn () => (_import "weft_sys_wait" blocking : int64 * int64 -> int64;) (target, flags)))
      val answer =
        if WeftFiber.canWait () andalso flags <> hasty then
          WeftWait.retry (fn () => case call hasty of 0 => NONE | answer => SOME answer)
        else call flags
    in
      (answer div 1024, answer mod 1024)
    end

  fun system command =
    if WeftFiber.canWait () then
      #2 (await (spawn { program = "/bin/sh", searchPath = false, arguments = ["sh", "-c", command]
                       , environment = environ (), streams = [0, 1, 2] }, 0))
    else
      WeftFile.withCString command (fn text =>
        WeftError.check (WeftC.wait (fn () => (_import "weft_sys_system" blocking : word64 -> int64;) text)))
end

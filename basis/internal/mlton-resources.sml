structure WeftMLtonRlimit =
struct
  structure RLim =
  struct
    type t = word64
    fun castFromSysWord (limit : t) = limit
    val castToSysWord = castFromSysWord
  end

  datatype t = Resource of string

  val infinity = WeftRaw.toWord (WeftC.constant "RLIM_INFINITY")
  val coreFileSize = Resource "RLIMIT_CORE"
  val cpuTime = Resource "RLIMIT_CPU"
  val dataSize = Resource "RLIMIT_DATA"
  val fileSize = Resource "RLIMIT_FSIZE"
  val numFiles = Resource "RLIMIT_NOFILE"
  val lockedInMemorySize = Resource "RLIMIT_MEMLOCK"
  val numProcesses = Resource "RLIMIT_NPROC"
  val residentSetSize = Resource "RLIMIT_RSS"
  val stackSize = Resource "RLIMIT_STACK"
  val virtualMemorySize = Resource "RLIMIT_AS"

  fun get (Resource name) =
    let val limits : word64 array = WeftArray.alloc 2
    in
      WeftError.require ((_import "weft_sys_getrlimit" : int64 * word64 array -> int64;) (WeftC.constant name, limits));
      {soft = WeftArray.sub (limits, 0), hard = WeftArray.sub (limits, 1)}
    end

  fun set (Resource name, {hard, soft}) =
    WeftError.require ((_import "weft_sys_setrlimit" : int64 * word64 * word64 -> int64;)
      (WeftC.constant name, soft, hard))
end

structure WeftMLtonRusage =
struct
  type t = {utime : WeftTime.time, stime : WeftTime.time}

  (* The collector is always timed. *)
  fun measureGC (_ : bool) = ()

  fun rusage () =
    let fun times {user, system} : t = {utime = WeftTime.fromInt64 user, stime = WeftTime.fromInt64 system}
    in
      { self = times (WeftUsage.self ()), children = times (WeftUsage.children ())
      , gc = times {user = WeftStatistics.collectionTime (), system = 0} }
    end
end

structure WeftMLtonProcEnv =
struct
  type gid = WeftPosixTypes.gid

  fun setenv {name, value} =
    WeftError.require ((_import "weft_sys_setenv" : string * int64 * string * int64 -> int64;)
      (name, WeftVector.length name, value, WeftVector.length value))

  fun setgroups groups =
    let val ids = vector (map (fn WeftPosixTypes.Gid id => (_prim "convert" : int64 -> word32;) id) groups)
    in
      WeftError.require ((_import "weft_sys_setgroups" : word32 vector * int64 -> int64;) (ids, WeftVector.length ids))
    end
end

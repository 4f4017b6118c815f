structure Posix : POSIX =
struct
  structure Error =
  struct
    open WeftError
    fun toWord (Errno code) = WeftRaw.toWord code
    fun fromWord word = Errno (WeftRaw.fromWord word)
    fun named name = Errno (WeftC.constant name)
    val acces = named "EACCES"
    val again = named "EAGAIN"
    val badf = named "EBADF"
    val badmsg = named "EBADMSG"
    val busy = named "EBUSY"
    val canceled = named "ECANCELED"
    val child = named "ECHILD"
    val deadlk = named "EDEADLK"
    val dom = named "EDOM"
    val exist = named "EEXIST"
    val fault = named "EFAULT"
    val fbig = named "EFBIG"
    val inprogress = named "EINPROGRESS"
    val intr = named "EINTR"
    val inval = named "EINVAL"
    val io = named "EIO"
    val isdir = named "EISDIR"
    val loop = named "ELOOP"
    val mfile = named "EMFILE"
    val mlink = named "EMLINK"
    val msgsize = named "EMSGSIZE"
    val nametoolong = named "ENAMETOOLONG"
    val nfile = named "ENFILE"
    val nodev = named "ENODEV"
    val noent = named "ENOENT"
    val noexec = named "ENOEXEC"
    val nolck = named "ENOLCK"
    val nomem = named "ENOMEM"
    val nospc = named "ENOSPC"
    val nosys = named "ENOSYS"
    val notdir = named "ENOTDIR"
    val notempty = named "ENOTEMPTY"
    val notsup = named "ENOTSUP"
    val notty = named "ENOTTY"
    val nxio = named "ENXIO"
    val perm = named "EPERM"
    val pipe = named "EPIPE"
    val range = named "ERANGE"
    val rofs = named "EROFS"
    val spipe = named "ESPIPE"
    val srch = named "ESRCH"
    val xdev = named "EXDEV"
    val toobig = named "E2BIG"
  end

  structure Signal =
  struct
    datatype signal = datatype WeftPosixTypes.signal
    fun toWord (Signal number) = WeftRaw.toWord number
    fun fromWord word = Signal (WeftRaw.fromWord word)
    fun named name = Signal (WeftC.constant name)
    val abrt = named "SIGABRT"
    val alrm = named "SIGALRM"
    val bus = named "SIGBUS"
    val fpe = named "SIGFPE"
    val hup = named "SIGHUP"
    val ill = named "SIGILL"
    val int = named "SIGINT"
    val kill = named "SIGKILL"
    val pipe = named "SIGPIPE"
    val quit = named "SIGQUIT"
    val segv = named "SIGSEGV"
    val term = named "SIGTERM"
    val usr1 = named "SIGUSR1"
    val usr2 = named "SIGUSR2"
    val chld = named "SIGCHLD"
    val cont = named "SIGCONT"
    val stop = named "SIGSTOP"
    val tstp = named "SIGTSTP"
    val ttin = named "SIGTTIN"
    val ttou = named "SIGTTOU"
  end

  structure Process = WeftPosixProcess
  structure ProcEnv = WeftPosixProcEnv
  structure FileSys = WeftPosixFileSys
  structure IO = WeftPosixIO
  structure SysDB = WeftPosixSysDB
  structure TTY = WeftPosixTTY
end

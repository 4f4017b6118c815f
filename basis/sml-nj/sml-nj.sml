structure SMLofNJ =
struct
  structure Cont =
  struct
    type 'a cont = 'a WeftMLtonCont.t
    val callcc = WeftMLtonCont.callcc
    val isolate = WeftMLtonCont.isolate
    fun throw k value = WeftMLtonCont.throw (k, value)
  end

  structure SysInfo =
  struct
    exception UNKNOWN
    datatype os_kind = BEOS | MACOS | OS2 | UNIX | WIN32
    fun getHostArch () = WeftMLtonPlatform.Arch.toString WeftMLtonPlatform.Arch.host
    fun getOSKind () = UNIX
    fun getOSName () = "Linux"
  end

  val exnHistory = WeftHistory.history
  val getCmdName = CommandLine.name
  val getArgs = CommandLine.arguments
  fun getAllArgs () = getCmdName () :: getArgs ()
end

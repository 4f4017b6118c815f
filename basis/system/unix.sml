signature UNIX =
sig
  type ('a, 'b) proc
  type signal
  datatype exit_status = W_EXITED | W_EXITSTATUS of word8 | W_SIGNALED of signal | W_STOPPED of signal
  val fromStatus : WeftOSProcess.status -> exit_status
  val executeInEnv : string * string list * string list -> ('a, 'b) proc
  val execute : string * string list -> ('a, 'b) proc
  val textInstreamOf : (TextIO.instream, 'a) proc -> TextIO.instream
  val binInstreamOf : (BinIO.instream, 'a) proc -> BinIO.instream
  val textOutstreamOf : ('a, TextIO.outstream) proc -> TextIO.outstream
  val binOutstreamOf : ('a, BinIO.outstream) proc -> BinIO.outstream
  val streamsOf : (TextIO.instream, TextIO.outstream) proc -> TextIO.instream * TextIO.outstream
  val reap : ('a, 'b) proc -> WeftOSProcess.status
  val kill : ('a, 'b) proc * signal -> unit
  val exit : word8 -> 'a
end

structure Unix :> UNIX
  where type signal = WeftPosixTypes.signal
  where type exit_status = WeftPosixProcess.exit_status =
struct
  type ('a, 'b) proc = WeftChild.t
  type signal = WeftPosixTypes.signal
  datatype exit_status = datatype WeftPosixProcess.exit_status

  val fromStatus = WeftPosixProcess.fromStatus

  fun executeInEnv (path, arguments, environment) =
    WeftChild.create
      {path = path, arguments = arguments, environment = environment,
        sources = [WeftChild.Pipe, WeftChild.Pipe, WeftChild.Inherit]}

  fun execute (path, arguments) = executeInEnv (path, arguments, WeftPosixProcess.environ ())
  fun toChild (child : WeftChild.t) = hd (#ends child)
  fun fromChild (child : WeftChild.t) = List.nth (#ends child, 1)
  fun textInstreamOf child = WeftChild.textIn (fromChild child)
  fun binInstreamOf child = WeftChild.binIn (fromChild child)
  fun textOutstreamOf child = WeftChild.textOut (toChild child)
  fun binOutstreamOf child = WeftChild.binOut (toChild child)
  fun streamsOf child = (textInstreamOf child, textOutstreamOf child)
  val reap = WeftChild.reap
  val kill = WeftChild.kill
  fun exit status = WeftMain.exit (WeftPosixProcess.code status)
end

structure WeftMLtonProcess :> MLTON_PROCESS where type pid = WeftPosixTypes.pid =
struct
  type pid = WeftPosixTypes.pid
  type ('stdin, 'stdout, 'stderr) t = WeftChild.t
  type input = unit
  type output = unit
  type none = unit
  type chain = unit
  type any = unit

  exception MisuseOfForget = WeftChild.MisuseOfForget
  exception DoublyRedirected = WeftChild.DoublyRedirected

  val environ = WeftPosixProcess.environ

  fun start (program, searchPath, arguments, environment) =
    WeftPosixProcess.spawn
      {program = program, searchPath = searchPath, arguments = arguments, environment = environment,
        streams = [0, 1, 2]}

  fun spawne {args, env, path} = start (path, false, args, env)
  fun spawn {args, path} = start (path, false, args, environ ())
  fun spawnp {args, file} = start (file, true, args, environ ())

  structure Child =
  struct
    open WeftChild
    type ('use, 'dir) t = pipe_end ref
    fun remember pipeEnd = pipeEnd
  end

  structure Param =
  struct
    type ('use, 'dir) t = WeftChild.source
    val child = WeftChild.Sibling
    val fd = WeftChild.Descriptor
    val file = WeftChild.File
    fun forget source = source
    val null = WeftChild.File "/dev/null"
    val pipe = WeftChild.Pipe
    val self = WeftChild.Inherit
  end

  fun create {args, env, path, stdin, stdout, stderr} =
    WeftChild.create
      { path = path, arguments = args, environment = case env of SOME env => env | NONE => environ ()
      , sources = [stdin, stdout, stderr] }

  fun getStdin (child : WeftChild.t) = List.nth (#ends child, 0)
  fun getStdout (child : WeftChild.t) = List.nth (#ends child, 1)
  fun getStderr (child : WeftChild.t) = List.nth (#ends child, 2)
  fun reap child = WeftPosixProcess.fromStatus (WeftChild.reap child)

  (* As in MLton, this also waits for the child. *)
  fun kill (child, signal) = (WeftChild.kill (child, signal); ignore (reap child))
end

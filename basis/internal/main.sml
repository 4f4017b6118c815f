(* How a program ends. *)
structure WeftMain =
struct
  (* What the end of the program needs of an output stream. `salvage` flushes without taking a lock. *)
  type stream = {isOpen : unit -> bool, finish : unit -> unit, salvage : unit -> unit}

  val streams : stream list ref = ref []
  val untilPruning : int64 ref = ref 16
  val actions : (unit -> unit) list ref = ref []
  val exiting = ref false
  val lock = WeftLock.new ()

  fun prune ([], kept, count : int64) = (streams := kept; untilPruning := count + 16)
    | prune ((stream : stream) :: rest, kept, count) =
        if #isOpen stream () then prune (rest, stream :: kept, count + 1) else prune (rest, kept, count)

  fun register stream =
    ( WeftLock.acquire lock
    ; if !untilPruning = 0 then prune (!streams, [], 0) else untilPruning := !untilPruning - 1
    ; streams := stream :: !streams
    ; WeftLock.release lock )

  fun atExit action = WeftLock.holding lock (fn () => if !exiting then () else actions := action :: !actions)

  fun say (text : string) =
    ( WeftC.withBytes text (fn (memory, size) =>
        WeftC.wait (fn () => (_import "weft_sys_write_all" blocking : int64 * word64 * int64 -> int64;)
          (2, memory, size)))
    ; () )

  (* The lines that say where `e` was raised, or none. *)
  fun backtrace (e, isReport) =
    let val lines = (_prim "backtrace" : exn * bool -> word64;) (e, isReport)
    in
      if lines = 0w0 then ""
      else let val text = WeftC.loadString lines in (_import "free" : word64 -> unit;) lines; text end
    end

  (* The trace comes first, since making the message may raise. *)
  fun complain (what : string, e) =
    let val trace = backtrace (e, true) in say (WeftVector.concat [what, exnMessage e, "\n", trace]) end

  fun terminate (status : int64) =
    ((_import "weft_exit" : int32 -> unit;) ((_prim "convert" : int64 -> int32;) status); raise Match)

  fun runActions () =
    case WeftLock.holding lock (fn () =>
           (exiting := true; case !actions of [] => [] | action :: rest => (actions := rest; [action]))) of
      [] => ()
    | action :: _ => (action () handle _ => (); runActions ())

  (* Output that is lost here would go unnoticed, so the loss is reported and the program fails. *)
  fun finishStreams ([], status : int64) = status
    | finishStreams ((stream : stream) :: rest, status) =
        finishStreams (rest,
          (#finish stream (); status)
          handle e => (complain ("output lost at exit: ", e); if status = 0 then 1 else status))

  (* A stream with the user's own writer may write into one that was already flushed, hence the second round. *)
  fun exit status = (runActions (); terminate (finishStreams (!streams, finishStreams (!streams, status))))

  fun finish () : unit = exit 0

  fun report (e : exn) : unit = (complain ("unhandled exception: ", e); exit 1)

  val handler : (exn -> unit) option ref = ref NONE

  fun uncaught e =
    case !handler of NONE => report e | SOME handler => ((handler e; exit 1) handle other => report other)

  (* Around the program's own blocking imports. *)
  fun beforeBlocking () = if WeftFiber.hasThreads () then WeftFiber.beforeBlocking () else ()
  fun afterBlocking () = if WeftFiber.hasThreads () then WeftFiber.afterBlocking () else ()

  fun salvage [] = ()
    | salvage ((stream : stream) :: rest) = (#salvage stream () handle _ => (); salvage rest)

  fun exhausted () : unit = (salvage (!streams); terminate 1)
end

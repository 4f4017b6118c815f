structure WeftThreadId =
struct
  (* `session` is the scope of the RunCML.doit that the thread belongs to. *)
  datatype t = Thread of {number : int64, session : WeftFiber.scope, ended : WeftLatch.t, properties : exn list ref}

  val count : int64 ref = ref 0

  (* Most programs have no properties, and their threads are smaller for sharing one cell. *)
  val noProperties : exn list ref = ref []
  fun newProperties () = if (_import "weft_has_thread_properties" : unit -> bool;) () then ref [] else noProperties

  fun new session =
    Thread { number = (_prim "refFetchAdd" : int64 ref * int64 -> int64;) (count, 1)
           , session = session, ended = WeftLatch.new (), properties = newProperties () }

  fun contextOf (thread as Thread {session, ...}) = WeftFiber.Context {scope = session, thread = WeftRaw.cast thread}
  fun current () : t = case WeftFiber.context () of WeftFiber.Context {thread, ...} => WeftRaw.cast thread

  val mainContext = contextOf (new WeftFiber.Everlasting)
end

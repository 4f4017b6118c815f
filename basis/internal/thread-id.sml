structure WeftThreadId =
struct
  (* `session` is the scope of the RunCML.doit that the thread belongs to. *)
  datatype t = Thread of {number : int64, session : WeftFiber.scope, ended : WeftLatch.t, properties : exn list ref}

  val count : int64 ref = ref 0

  fun new session =
    Thread { number = (_prim "refFetchAdd" : int64 ref * int64 -> int64;) (count, 1)
           , session = session, ended = WeftLatch.new (), properties = ref [] }

  fun contextOf (thread as Thread {session, ...}) = WeftFiber.Context {scope = session, thread = WeftRaw.cast thread}
  fun current () : t = case WeftFiber.context () of WeftFiber.Context {thread, ...} => WeftRaw.cast thread

  val mainContext = contextOf (new WeftFiber.Everlasting)
end

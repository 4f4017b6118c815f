structure WeftThreadId =
struct
  datatype t = datatype WeftFiber.thread

  val count : int64 ref = ref 0

  (* A thread's extras are a latch that opens when it ends, and its properties if the program uses any. Where no
     thread is joined either, they share one latch that means nothing. *)
  datatype extras = Extras of {ended : WeftLatch.t, properties : exn list ref}
  fun hasJoins () = (_import "weft_has_joins" : unit -> bool;) ()
  fun hasProperties () = (_import "weft_has_thread_properties" : unit -> bool;) ()

  fun newExtras () : opaque =
    if hasProperties () then WeftRaw.cast (Extras {ended = WeftLatch.new (), properties = ref []})
    else WeftRaw.cast (WeftLatch.new ())

  val unused = newExtras ()

  fun fields (extras : opaque) = case WeftRaw.cast extras of Extras fields => fields
  fun endOf extras : WeftLatch.t = if hasProperties () then #ended (fields extras) else WeftRaw.cast extras

  fun ended (Thread {extras, ...}) = ((_import "weft_uses_joins" : unit -> unit;) (); endOf extras)
  fun properties (Thread {extras, ...}) =
    ((_import "weft_uses_thread_properties" : unit -> unit;) (); #properties (fields extras))

  (* The caller is masked. *)
  fun finish (Thread {extras, ...}) = if WeftLatch.isOpen (endOf extras) then () else WeftLatch.set (endOf extras)

  fun make (session, extras) =
    Thread {number = (_prim "refFetchAdd" : int64 ref * int64 -> int64;) (count, 1), session = session, extras = extras}

  fun new session = make (session, if hasJoins () orelse hasProperties () then newExtras () else unused)

  (* A thread, and a latch that opens when it ends. *)
  fun watched session = let val extras = newExtras () in (make (session, extras), endOf extras) end

  fun contextOf (thread as Thread {session, ...}) = WeftFiber.Context {scope = session, thread = thread}
  fun current () : t = case WeftFiber.context () of WeftFiber.Context {thread, ...} => thread

  val mainContext = contextOf (new WeftFiber.Everlasting)
end

structure WeftThreadId =
struct
  datatype t = datatype WeftFiber.thread

  val count : int64 ref = ref 0

  (* Many programs use neither, and their threads are smaller for sharing one record, whose latch means nothing. *)
  datatype extras = Extras of {ended : WeftLatch.t, properties : exn list ref}
  fun hasExtras () = (_import "weft_has_thread_extras" : unit -> bool;) ()
  fun newExtras () : opaque = WeftRaw.cast (Extras {ended = WeftLatch.new (), properties = ref []})
  val unused = newExtras ()

  fun fields (extras : opaque) = case WeftRaw.cast extras of Extras fields => fields
  fun endOf extras = #ended (fields extras)
  fun extrasOf (Thread {extras, ...}) = ((_import "weft_uses_thread_extras" : unit -> unit;) (); fields extras)

  (* The caller is masked. *)
  fun finish (Thread {extras, ...}) = if WeftLatch.isOpen (endOf extras) then () else WeftLatch.set (endOf extras)

  fun make (session, extras) =
    Thread {number = (_prim "refFetchAdd" : int64 ref * int64 -> int64;) (count, 1), session = session, extras = extras}

  fun new session = make (session, if hasExtras () then newExtras () else unused)

  (* A thread, and a latch that opens when it ends. *)
  fun watched session = let val extras = newExtras () in (make (session, extras), endOf extras) end

  fun contextOf (thread as Thread {session, ...}) = WeftFiber.Context {scope = session, thread = thread}
  fun current () : t = case WeftFiber.context () of WeftFiber.Context {thread, ...} => thread

  val mainContext = contextOf (new WeftFiber.Everlasting)
end

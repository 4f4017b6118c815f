structure WeftThread =
struct
  datatype id = datatype WeftThreadId.t

  fun atomically action = let val saved = WeftFiber.mask () in action () before WeftFiber.restore saved end

  fun finish thread = atomically (fn () => WeftThreadId.finish thread)

  fun run body =
    ( body () handle e => WeftMain.complain ("unhandled exception in a thread: ", e)
    ; finish (WeftThreadId.current ()) )

  fun start (thread, body : unit -> unit) =
    atomically (fn () => WeftReady.push (WeftThreadId.contextOf thread, fn () => WeftScheduler.launch (fn () => run body)))

  fun yield () = WeftFiber.ask WeftFiber.Yield

  (* A loop that spawns lets each batch start, before a collection has to copy its queue. *)
  fun spawn body =
    let
      val Thread {session, ...} = WeftThreadId.current ()
      val thread as Thread {number, ...} = WeftThreadId.new session
    in
      start (thread, body);
      if number mod 1024 = 0 andalso WeftReady.count () >= 512 then yield () else (); thread
    end

  (* Ends the current fiber without a trace. *)
  fun vanish () : 'a = (WeftFiber.ask (WeftFiber.Block (fn _ => ())); raise Match)

  (* A program ends with its main thread. *)
  fun exit () : 'a =
    case WeftThreadId.current () of
      Thread {number = 0, ...} => (WeftMain.finish (); raise Match)
    | thread => (finish thread; vanish ())

  (* Waits until one of the latches is open. *)
  fun awaitAny latches =
    WeftFiber.ask (WeftFiber.Block (fn fiber => WeftLatch.signalOnAny (latches, WeftOffer.shared fiber)))
end

structure WeftThread =
struct
  datatype id = datatype WeftThreadId.t

  fun atomically action = let val saved = WeftFiber.mask () in action () before WeftFiber.restore saved end

  fun finish (Thread {ended, ...}) = atomically (fn () => WeftLatch.set ended)

  fun run body =
    ( body () handle e => WeftMain.complain ("unhandled exception in a thread: ", e)
    ; finish (WeftThreadId.current ()) )

  fun spawnIn (session, body : unit -> unit) =
    let val thread = WeftThreadId.new session
    in
      atomically (fn () =>
        WeftReady.push (WeftThreadId.contextOf thread, fn () => WeftScheduler.launch (fn () => run body)));
      thread
    end

  fun yield () = WeftFiber.ask WeftFiber.Yield

  (* A loop that spawns lets each batch start, before a collection has to copy its queue. *)
  fun spawn body =
    let
      val Thread {session, ...} = WeftThreadId.current ()
      val thread as Thread {number, ...} = spawnIn (session, body)
    in
      if number mod 1024 = 0 andalso WeftReady.count () >= 512 then yield () else (); thread
    end

  (* Ends the current fiber without a trace. *)
  fun vanish () : 'a = (WeftFiber.ask (WeftFiber.Block (fn _ => ())); raise Match)

  (* A program ends with its main thread. *)
  fun exit () : 'a =
    case WeftThreadId.current () of
      Thread {number = 0, ...} => (WeftMain.finish (); raise Match)
    | thread => (finish thread; vanish ())

  (* Waits until one of the latches is open, or for so many nanoseconds if that is not negative. *)
  fun awaitAnyFor (latches, timeout : int64) =
    WeftFiber.ask (WeftFiber.Block (fn (context, continue) =>
      let
        val offer = WeftOffer.Offer {claim = WeftOffer.sharedClaim (), context = context, value = (), resume = continue}
      in
        if WeftOffer.any (fn latch => not (WeftLatch.enlist (latch, offer))) latches then WeftOffer.signal offer
        else if timeout < 0 then ()
        else WeftAlarm.addTimer (WeftAlarm.after timeout, offer)
      end))

  fun awaitAny latches = awaitAnyFor (latches, ~1)
end

(* Runs fibers in turn. Reaching this file is what gives a program threads. runtime/abi/src/threads.rs says how the
   runtime enters it. All of it runs masked, and most of its functions never return. *)
structure WeftScheduler =
struct
  local
    open WeftFiber

    val tick : int64 = 1
    val hunger : int64 = 2
    val deadlock : int64 = 8
    fun includes (reasons, reason) = (_prim "andb" : int64 * int64 -> int64;) (reasons, reason) <> 0
  in
    val capture = _prim "capture" : ('a cont -> 'a) -> 'a;
    val resume = _prim "resume" : 'a cont * (unit -> 'a) -> unit;

    fun leave () = (_import "weft_threads_leave" collects : unit -> unit;) ()

    fun takeNews () =
      if (_import "weft_threads_take_post" : unit -> bool;) () then
        (WeftAlarm.wakeTimers (); WeftAlarm.wakeWatchers (); WeftReady.adoptBatch ())
      else ()

    fun refill () = (takeNews (); if WeftReady.count () = 0 then WeftAlarm.wakeTimers () else (); WeftReady.count () > 0)

    (* Drops the current fiber. *)
    fun next () =
      if WeftReady.count () = 0 andalso not (refill ()) then leave ()
      else
        case WeftReady.pop () of
          WeftReady.Empty => leave ()
        | WeftReady.Ready (context, continue, _) =>
            if isCancelled context then next ()
            else (add (Local.switches, 1); store (Local.context, context); continue ())

    (* Runs a new fiber in the current context, with no frames below it. The body must not raise. *)
    fun launch (body : unit -> unit) =
      resume (WeftBranch.nothing (), fn () => (WeftBranch.startAfresh (); restore 0; body (); mask (); next ()))

    (* A fiber that blocks while it is masked holds a lock, so it must run again even if it is cancelled. *)
    fun protected (context, 0 : int64) = context
      | protected (Context {thread, ...}, _) = Context {scope = Everlasting, thread = thread}

    (* Blocks a fiber whose mask was `saved`. `register` gets its context and what resumes it. *)
    fun block (saved, register : context * ('a -> unit) -> unit) : 'a =
      let
        val () = offerForks ()
        val handlers = WeftBranch.bequeathHandlers ()
        fun suspend k =
          ( register (protected (context (), saved), fn x => resume (k, fn () => x))
          ; resume (WeftBranch.nothing (), next)
          ; WeftBranch.nothing () )
        fun finish mask = (if WeftBranch.isTracked () then WeftBranch.setHandlers handlers else (); restore mask)
      in
        (* Two frames, so that the usual one is small. *)
        if saved = 0 then capture suspend before finish 0
        else let val own = context () in capture suspend before (store (Local.context, own); finish saved) end
      end

    fun watch ([], _) = ()
      | watch ((fd, events) :: rest, offer) = (WeftAlarm.addWatcher (fd, events, offer); watch (rest, offer))

    fun wait (offer, descriptors, timeout) =
      (watch (descriptors, offer); if timeout < 0 then () else WeftAlarm.addTimer (WeftAlarm.after timeout, offer))

    fun read (offer, descriptors, held) =
      ( watch (descriptors, offer)
      ; case context () of
          Context {scope, ...} => if held = 0 then () else WeftLatch.signalOnAny (WeftScope.latches scope, offer) )

    fun serve (request, reasons, own, held : int64, continue : unit -> unit) =
      let
        val context = protected (own, held)
        fun yield () =
          (takeNews (); WeftReady.push (context, continue); if number Local.blocked = 0 then next () else leave ())
        fun proceed () = if includes (reasons, tick) then yield () else continue ()
      in
        if includes (reasons, hunger) then WeftReady.share ((WeftReady.count () + 1) div 2) else ();
        case request of
          Closed fd => WeftAlarm.forget fd
        | _ => ();
        if isCancelled context then next ()
        else
          case request of
            Yield => yield ()
          | ShareReadyFibers => (WeftReady.share (WeftReady.count ()); proceed ())
          | Wait (descriptors, timeout) => (wait (WeftOffer.shared (context, continue), descriptors, timeout); next ())
          | Read descriptors => (read (WeftOffer.shared (context, continue), descriptors, held); next ())
          | Block register => (register (context, continue); next ())
          | Delegate register => register (context, continue)
          | _ => proceed ()
      end

    fun interrupted reasons =
      let
        val frame : unit cont = load Local.interrupted
        val (own, handlers) = (context (), WeftBranch.bequeathHandlers ())
        val saved = number Local.mask - maskStep
        val (request, held) =
          if number Local.request = 0 then (Continue, saved) else (!(load Local.request), saved - maskStep)
        fun continue () =
          ( if WeftBranch.isTracked () then WeftBranch.setHandlers handlers else ()
          ; store (Local.context, own)
          ; restore saved
          ; resume (frame, fn () => ()) )
      in
        setNumber (Local.interrupted, 0);
        setNumber (Local.request, 0);
        serve (request, reasons, own, held, continue)
      end

    (* Called when no fiber can ever run again. It must make one ready. *)
    val onDeadlock : (unit -> unit) ref = ref (fn () => ())

    fun runGuard () =
      if number Local.request = 0 then ()
      else case !(load Local.request) before setNumber (Local.request, 0) of Guard action => action () | _ => ()

    fun entered () =
      let val reasons = number Local.reasons
      in
        if number Local.interrupted <> 0 then interrupted reasons
        else (runGuard (); if includes (reasons, deadlock) then !onDeadlock () else takeNews (); next ())
      end

    fun start () =
      capture (fn started =>
        ( capture (fn scheduler : unit cont =>
            ( (_import "weft_threads_start" collects : opaque -> unit;) (WeftRaw.cast scheduler)
            ; resume (started, fn () => ()) ))
        ; entered () ))

    val () = (_import "weft_uses_threads" : unit -> unit;) ()
    val () = (store (Local.context, WeftThreadId.mainContext); WeftLock.needed := true; start ())

    fun reportDeadlock () =
      WeftReady.push (WeftThreadId.mainContext, fn () => launch (fn () =>
        (WeftMain.say "deadlock: every thread is blocked for ever\n"; WeftMain.exit 1)))

    val () = onDeadlock := reportDeadlock

    (* Returns once no cancelled fiber is running. *)
    fun settle () =
      (hold (); if WeftReady.isParallel then (_import "weft_threads_settle" collects : unit -> unit;) () else (); release ())
  end
end

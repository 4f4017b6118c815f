signature RUN_CML =
sig
  val isRunning : unit -> bool
  val doit : (unit -> unit) * Time.time option -> OS.Process.status
  val shutdown : OS.Process.status -> 'a
end

structure RunCML :> RUN_CML =
struct
  type session = {scope : WeftFiber.scope, status : OS.Process.status option ref, over : WeftLatch.t}

  val current : session option ref = ref NONE

  fun isRunning () = isSome (!current)

  fun close ({scope, status, over} : session, result) =
    WeftThread.atomically (fn () =>
      (WeftLatch.swap (status, NONE, SOME result); WeftScope.cancel scope; WeftLatch.set over))

  fun shutdown result =
    case !current of
      SOME session => (close (session, result); WeftThread.vanish ())
    | NONE => raise Fail "CML is not running"

  fun setQuantum time =
    (_import "weft_threads_set_quantum" : int64 -> unit;)
      (WeftRaw.min (WeftRaw.max (WeftTime.toTimeout time, 100000), 1000000000))

  fun doit (main, quantum) =
    let
      val scope = WeftScope.inside WeftFiber.Everlasting
      val session as {status, over, ...} = {scope = scope, status = ref NONE, over = WeftLatch.new ()}
      val () = if WeftLatch.swap (current, NONE, SOME session) then () else raise Fail "CML is running"
      val () = Option.app setQuantum quantum
      val (first, ended) = WeftThreadId.watched scope
      (* Servers that wait for ever after the first thread has ended are no fault. *)
      fun onDeadlock () =
        if WeftLatch.isOpen ended then close (session, OS.Process.failure) else WeftScheduler.reportDeadlock ()
    in
      WeftScheduler.onDeadlock := onDeadlock;
      WeftThread.start (first, main);
      WeftThread.awaitAny [over];
      WeftScheduler.settle ();
      WeftScheduler.onDeadlock := WeftScheduler.reportDeadlock;
      current := NONE;
      valOf (!status)
    end
end

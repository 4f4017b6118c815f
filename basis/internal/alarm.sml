(* The fibers that wait for a time or a descriptor. The caller is masked. *)
structure WeftAlarm =
struct
  type offer = (unit, unit) WeftOffer.t

  val lock = WeftLock.new ()

  fun now () = (_import "weft_threads_now" : unit -> int64;) ()
  fun after (nanoseconds : int64) = now () + nanoseconds handle Overflow => 0x7FFFFFFFFFFFFFFF

  (* A skew heap. After `credit` more additions, the timers that are no longer live are dropped. *)
  datatype heap = Leaf | Node of int64 * offer * heap * heap
  val timers = ref Leaf
  val credit : int64 ref = ref 64

  fun merge (Leaf, heap) = heap
    | merge (heap, Leaf) = heap
    | merge (a as Node (time, offer, left, right), b as Node (other, _, _, _)) =
        if time <= other then Node (time, offer, merge (right, b), left) else merge (b, a)

  fun liveOnly Leaf = Leaf
    | liveOnly (Node (time, offer, left, right)) =
        if WeftOffer.isLive offer then (credit := !credit + 1; Node (time, offer, liveOnly left, liveOnly right))
        else merge (liveOnly left, liveOnly right)

  fun setTimers heap =
    ( timers := heap
    ; (_import "weft_threads_set_alarm" : int64 -> unit;) (case heap of Leaf => ~1 | Node (time, _, _, _) => time) )

  fun addTimer (time, offer) =
    ( WeftReady.lock lock
    ; if !credit > 0 then credit := !credit - 1 else (credit := 64; timers := liveOnly (!timers))
    ; setTimers (merge (!timers, Node (time, offer, Leaf, Leaf)))
    ; WeftReady.unlock lock )

  (* Also drops the earliest timers if they are not live, since they would hide a deadlock. *)
  fun wakeTimers () =
    let
      fun remaining (_, Leaf) = Leaf
        | remaining (now, heap as Node (time, offer, left, right)) =
            if time > now andalso WeftOffer.isLive offer then heap
            else (WeftOffer.signal offer; remaining (now, merge (left, right)))
    in
      case !timers of
        Leaf => ()
      | _ => (WeftReady.lock lock; setTimers (remaining (now (), !timers)); WeftReady.unlock lock)
    end

  (* For each descriptor, who waits, and for which events between them. *)
  val unwatched : int64 * (unit, unit) WeftOffer.queue = (0, WeftOffer.Empty)
  val watchers : (int64 * (unit, unit) WeftOffer.queue) array ref = ref (WeftArray.alloc 0)

  fun reach fd =
    let
      val (old, size) = (!watchers, WeftArray.length (!watchers))
      fun fill (new, i) =
        if i < 0 then watchers := new
        else (WeftArray.update (new, i, if i < size then WeftArray.sub (old, i) else unwatched); fill (new, i - 1))
    in
      if fd < size then () else fill (WeftArray.alloc (2 * fd + 1), 2 * fd)
    end

  fun watch (fd, events) = (_import "weft_threads_watch" : int64 * int64 -> unit;) (fd, events)

  fun addWatcher (fd, events, offer) =
    let
      val () = (WeftReady.lock lock; reach fd)
      val (earlier, waiting) = WeftArray.sub (!watchers, fd)
      val events = (_prim "orb" : int64 * int64 -> int64;) (earlier, events)
    in
      WeftArray.update (!watchers, fd, (events, WeftOffer.added (waiting, offer)));
      watch (fd, events);
      WeftReady.unlock lock
    end

  (* Those who wait for a descriptor that has been closed wake, and find that out. *)
  fun forget fd =
    ( WeftReady.lock lock
    ; if fd < WeftArray.length (!watchers) andalso #1 (WeftArray.sub (!watchers, fd)) <> 0 then watch (fd, 0) else ()
    ; WeftReady.unlock lock )

  fun wakeWatchers () =
    let val fd = (_import "weft_threads_next_ready" : unit -> int64;) ()
    in
      if fd < 0 then ()
      else
        ( WeftReady.lock lock
        ; WeftOffer.signalAll (#2 (WeftArray.sub (!watchers, fd)))
        ; WeftArray.update (!watchers, fd, unwatched)
        ; WeftReady.unlock lock
        ; wakeWatchers () )
    end
end

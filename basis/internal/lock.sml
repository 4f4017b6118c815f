(* The one lock of the Basis. It does nothing in a program that runs on a single worker. *)
structure WeftLock =
struct
  type t = int64 ref

  (* Set before the user's code starts, by whatever can run it on a second worker. *)
  val needed = ref false

  (* A constant. While it is false, nothing runs or collects during a call of C. *)
  fun mayBeNeeded () = WeftFiber.hasForks () orelse WeftFiber.hasThreads () orelse WeftFiber.isCalledFromC ()
  fun isNeeded () = mayBeNeeded () andalso !needed

  fun new () : t = ref 0

  fun swap (lock : t, old, new) = (_prim "refCas" : int64 ref * int64 * int64 -> int64;) (lock, old, new) = old

  (* A thread may wait for a descriptor while it holds a lock, so the others must come to rest. *)
  fun pause (tries : int64) =
    ( (_import "weft_yield" collects : unit -> unit;) ()
    ; if WeftFiber.canWait () then WeftFiber.ask (if tries < 100 then WeftFiber.Yield else WeftFiber.Wait ([], 1000000))
      else () )

  fun acquireAfter (lock, tries) =
    ( WeftFiber.hold ()
    ; if swap (lock, 0, 1) then () else (WeftFiber.release (); pause tries; acquireAfter (lock, WeftFiber.plus (tries, 1))) )

  fun acquire lock = if isNeeded () then acquireAfter (lock, 0) else ()

  (* A swap rather than a store, for its ordering. *)
  fun release lock = if isNeeded () then (swap (lock, 1, 0); WeftFiber.release ()) else ()

  fun holding lock action =
    let
      val () = acquire lock
      val result = action () handle e => (release lock; raise e)
    in
      release lock; result
    end
end

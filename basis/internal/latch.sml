(* A flag that is set once, and the fibers that wait for that. The caller is masked. *)
structure WeftLatch =
struct
  datatype state = Open | Shut | Awaited of (unit, unit) WeftOffer.queue
  type t = state ref

  fun new () : t = ref Shut
  fun isOpen (latch : t) = case !latch of Open => true | _ => false

  fun swap (cell : 'a ref, old, new) =
    (_prim "identical" : 'a * 'a -> bool;) ((_prim "refCas" : 'a ref * 'a * 'a -> 'a;) (cell, old, new), old)

  fun set (latch : t) =
    let val state = !latch
    in
      if swap (latch, state, Open) then case state of Awaited waiting => WeftOffer.signalAll waiting | _ => ()
      else set latch
    end

  (* Says no if the latch is open. *)
  fun enlist (latch : t, offer) =
    let
      val state = !latch
      fun join waiting = swap (latch, state, Awaited (WeftOffer.added (waiting, offer))) orelse enlist (latch, offer)
    in
      case state of Open => false | Shut => join WeftOffer.Empty | Awaited waiting => join waiting
    end

  fun signalOnAny (latches, offer) =
    if WeftOffer.any (fn latch => not (enlist (latch, offer))) latches then WeftOffer.signal offer else ()
end

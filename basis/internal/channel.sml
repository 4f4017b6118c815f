(* Synchronous channels. Sending and receiving are one exchange, seen from its two sides. *)
structure WeftChannel =
struct
  datatype 'a t =
    Channel of {lock : WeftLock.t, senders : ('a, unit) WeftOffer.queue ref, receivers : (unit, 'a) WeftOffer.queue ref}

  fun new () = Channel {lock = WeftLock.new (), senders = ref WeftOffer.Empty, receivers = ref WeftOffer.Empty}
  fun same (Channel a, Channel b) = #lock a = #lock b

  (* The lock, the queue to wait in, the partners' queue, and what to give a partner. *)
  fun sending (Channel {lock, senders, receivers}, x) = (lock, senders, receivers, x)
  fun receiving (Channel {lock, senders, receivers}) = (lock, receivers, senders, ())

  fun trade (partner, x) = (WeftOffer.wake (partner, x); WeftOffer.valueOf partner)

  fun attempt (lock, _, partners, x) =
    case (WeftReady.lock lock; WeftOffer.take partners before WeftReady.unlock lock) of
      SOME partner => SOME (trade (partner, x))
    | NONE => NONE

  fun poll side = WeftThread.atomically (fn () => attempt side)

  fun exchange (lock, own, partners, x) =
    let val saved = WeftFiber.mask ()
    in
      WeftReady.lock lock;
      case WeftOffer.take partners of
        SOME partner => (WeftReady.unlock lock; trade (partner, x) before WeftFiber.restore saved)
      | NONE =>
          WeftScheduler.block (saved, fn (context, resume) =>
            ( WeftOffer.add (own, WeftOffer.Offer {claim = WeftOffer.Sole, context = context, value = x, resume = resume})
            ; WeftReady.unlock lock ))
    end

  fun event (side as (lock, own, partners, x)) =
    WeftEvent.Base
      { attempt = fn () => case attempt side of SOME got => SOME (fn () => got) | NONE => NONE
      , enlist = fn waiter as (claim, _, _) =>
          ( WeftReady.lock lock
          ; (not (WeftOffer.hasPartner (partners, claim))
             andalso (WeftOffer.add (own, WeftEvent.offer (waiter, x, fn got => got)); true))
            before WeftReady.unlock lock ) }
end

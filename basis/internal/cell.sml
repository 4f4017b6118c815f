(* A cell that is full or empty: the ground of SyncVar and Mailbox. A reader waits until it is full, gets its contents,
   and says what to leave there. *)
structure WeftCell =
struct
  datatype 'a t =
    Cell of {lock : WeftLock.t, contents : 'a option ref, readers : ('a -> 'a option, 'a) WeftOffer.queue ref}

  fun new contents = Cell {lock = WeftLock.new (), contents = ref contents, readers = ref WeftOffer.Empty}
  fun same (Cell a, Cell b) = #lock a = #lock b

  fun locked (lock, action) = (WeftReady.lock lock; action () before WeftReady.unlock lock)

  (* Fills the cell with what `next` makes of its contents, and says whether that was anything. *)
  fun write (Cell {lock, contents, readers}, next) =
    let
      fun serve NONE = NONE
        | serve (full as SOME x) =
            case WeftOffer.take readers of
              NONE => full
            | SOME reader => (WeftOffer.wake (reader, x); serve (WeftOffer.valueOf reader x))
    in
      WeftThread.atomically (fn () => locked (lock, fn () =>
        case next (!contents) of NONE => false | full => (contents := serve full; true)))
    end

  fun attempt (Cell {lock, contents, ...}, leave) =
    locked (lock, fn () => case !contents of NONE => NONE | full as SOME x => (contents := leave x; full))

  fun poll reading = WeftThread.atomically (fn () => attempt reading)

  fun read (Cell {lock, contents, readers}, leave) =
    let val saved = WeftFiber.mask ()
    in
      WeftReady.lock lock;
      case !contents of
        SOME x => (contents := leave x; WeftReady.unlock lock; WeftFiber.restore saved; x)
      | NONE =>
          WeftScheduler.block (saved, fn (context, resume) =>
            ( WeftOffer.add
                (readers, WeftOffer.Offer {claim = WeftOffer.Sole, context = context, value = leave, resume = resume})
            ; WeftReady.unlock lock ))
    end

  fun event (reading as (Cell {lock, contents, readers}, leave)) =
    WeftEvent.Base
      { attempt = fn () => case attempt reading of SOME x => SOME (fn () => x) | NONE => NONE
      , enlist = fn waiter => locked (lock, fn () =>
          case !contents of
            SOME _ => false
          | NONE => (WeftOffer.add (readers, WeftEvent.offer (waiter, leave, fn x => x)); true)) }
end

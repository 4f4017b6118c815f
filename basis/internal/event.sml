(* Synchronous events.

   A sync first attempts each base event. If none is ready it blocks, and enlists an offer with each under one shared
   claim. Should it find a partner while it enlists, it stakes that claim itself and starts again. So a commitment is
   always one compare-and-swap, by a fiber that has no live offer of its own. *)
structure WeftEvent =
struct
  (* Both run masked. A result is delayed, because wrappers run unmasked. `enlist` says no if the event is ready. *)
  type 'a base =
    { attempt : unit -> (unit -> 'a) option
    , enlist : WeftOffer.claim * WeftFiber.context * ((unit -> 'a) -> unit) -> bool }

  datatype 'a t = Base of 'a base | Choose of 'a t list | Guard of unit -> 'a t | WithNack of WeftLatch.t -> 'a t

  fun offer ((claim, context, resume), value, convert) =
    WeftOffer.Offer {claim = claim, context = context, value = value, resume = fn x => resume (fn () => convert x)}

  fun whenReady (isReady, enlist) =
    Base { attempt = fn () => if isReady () then SOME (fn () => ()) else NONE
         , enlist = fn waiter => enlist (offer (waiter, (), fn () => ())) }

  fun always x = Base {attempt = fn () => SOME (fn () => x), enlist = fn _ => false}
  fun ofLatch latch = whenReady (fn () => WeftLatch.isOpen latch, fn offer => WeftLatch.enlist (latch, offer))

  fun after nanoseconds =
    let val time = WeftAlarm.after nanoseconds
    in whenReady (fn () => WeftAlarm.now () >= time, fn offer => (WeftAlarm.addTimer (time, offer); true)) end

  fun aroundBase (outer : (unit -> 'a) -> 'b) ({attempt, enlist} : 'a base) : 'b base =
    { attempt = fn () => case attempt () of NONE => NONE | SOME result => SOME (fn () => outer result)
    , enlist = fn (claim, context, resume) => enlist (claim, context, fn result => resume (fn () => outer result)) }

  fun around outer (Base base) = Base (aroundBase outer base)
    | around outer (Choose events) = Choose (List.map (around outer) events)
    | around outer (Guard make) = Guard (fn () => around outer (make ()))
    | around outer (WithNack make) = WithNack (fn nack => around outer (make nack))

  (* A task that is cancelled chooses nothing, so its nacks open, unless it has staked their claims by then. *)
  fun newNack () =
    let
      val WeftFiber.Context {scope, thread as WeftFiber.Thread {session, ...}} = WeftFiber.context ()
      val latch = WeftLatch.new ()
      fun signal () = WeftScheduler.launch (fn () => WeftThread.atomically (fn () => WeftLatch.set latch))
      val offer as WeftOffer.Offer {claim, ...} = WeftOffer.shared (WeftThreadId.contextOf thread, signal)
    in
      if WeftScope.same (scope, session) then ()
      else WeftThread.atomically (fn () => WeftLatch.signalOnAny (WeftScope.latches scope, offer));
      (latch, claim)
    end

  (* Runs the guards, and gives the base events in reverse. `nacks` gathers every nack, and `own` has those that
     enclose this event. *)
  fun flatten (nacks, own, event, bases) =
    case event of
      Base base => (base, own) :: bases
    | Choose events => List.foldl (fn (event, bases) => flatten (nacks, own, event, bases)) bases events
    | Guard make => flatten (nacks, own, make (), bases)
    | WithNack make =>
        let val nack as (latch, _) = newNack ()
        in nacks := nack :: !nacks; flatten (nacks, latch :: own, make latch, bases) end

  fun refuse (nacks, own) =
    let
      fun settle (latch, claim) =
        (WeftOffer.stake claim; if WeftOffer.any (fn other => other = latch) own then () else WeftLatch.set latch)
    in
      WeftThread.atomically (fn () => List.app settle nacks)
    end

  fun basesOf event =
    let
      val nacks = ref []
      val bases = flatten (nacks, [], event, []) handle e => (refuse (!nacks, []); raise e)
      fun finish (base, own) =
        case !nacks of [] => base | nacks => aroundBase (fn result => (refuse (nacks, own); result ())) base
    in
      List.foldl (fn (base, later) => finish base :: later) [] bases
    end

  (* Starts at a place that varies, so that no event that is always ready can starve another. *)
  fun attemptAny (bases : 'a base list) =
    let
      fun first ([], _) = NONE
        | first (_, 0w0 : word64) = NONE
        | first ((base : 'a base) :: rest, left) =
            case #attempt base () of NONE => first (rest, left - 0w1) | result => result
      fun drop (_ :: rest, n : word64) = if n = 0w1 then rest else drop (rest, n - 0w1)
        | drop ([], _) = []
      val count = List.foldl (fn (_, n) => n + 0w1) (0w0 : word64) bases
      val () = WeftFiber.add (WeftFiber.Local.choices, ~0x61C8864680B583EB)
      val high = fn w => (_prim "shr" : word64 * word64 -> word64;) (w, 0w32)
      val skipped = high (high (WeftRaw.toWord (WeftFiber.number WeftFiber.Local.choices)) * count)
    in
      if skipped = 0w0 then first (bases, count)
      else case first (drop (bases, skipped), count) of NONE => first (bases, skipped) | result => result
    end

  fun commit (bases : 'a base list) : 'a =
    let val saved = WeftFiber.mask ()
    in
      case attemptAny bases of
        SOME result => (WeftFiber.restore saved; result ())
      | NONE =>
          WeftScheduler.block (saved, fn (context, resume) =>
            let
              val claim = WeftOffer.sharedClaim ()
              fun isReady (base : 'a base) = not (#enlist base (claim, context, resume))
            in
              if WeftOffer.any isReady bases andalso WeftOffer.stake claim then resume (fn () => commit bases) else ()
            end) ()
    end

  fun sync (Base base) = commit [base]
    | sync event = commit (basesOf event)
end

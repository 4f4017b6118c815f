(* Blocked fibers, and queues of them. The caller is masked, and holds the lock that guards the queue. *)
structure WeftOffer =
struct
  (* A fiber that waits in several places shares one flag among them, and whoever sets it wakes the fiber. *)
  datatype claim = Sole | Shared of int64 ref

  (* The fiber gives `value` to its partner, and is resumed with what it gets in return. *)
  datatype ('gives, 'gets) t =
    Offer of {claim : claim, context : WeftFiber.context, value : 'gives, resume : 'gets -> unit}

  fun sharedClaim () = Shared (ref 0)
  fun shared (context, resume) : (unit, unit) t = Offer {claim = sharedClaim (), context = context, value = (), resume = resume}

  fun stake Sole = true
    | stake (Shared flag) = !flag = 0 andalso WeftLock.swap (flag, 0, 1)

  fun isLive (Offer {claim, context, ...}) =
    (case claim of Sole => true | Shared flag => !flag = 0) andalso not (WeftFiber.isCancelled context)

  fun win (Offer {claim, context, ...}) = not (WeftFiber.isCancelled context) andalso stake claim
  fun valueOf (Offer {value, ...}) = value
  fun wake (Offer {context, resume, ...}, x) = WeftReady.push (context, fn () => resume x)
  fun signal offer = if win offer then wake (offer, ()) else ()

  (* After `credit` more additions, the offers that are no longer live are dropped. *)
  datatype ('gives, 'gets) queue =
      Empty
    | One of ('gives, 'gets) t
    | Many of {front : ('gives, 'gets) t list, back : ('gives, 'gets) t list, credit : int64}

  fun reverseOnto ([], later) = later
    | reverseOnto (x :: rest, later) = reverseOnto (rest, x :: later)

  fun reverseLive ([], live, count : int64) = (live, count)
    | reverseLive (offer :: rest, live, count) =
        if isLive offer then reverseLive (rest, offer :: live, count + 1) else reverseLive (rest, live, count)

  (* Negative if one is not live. *)
  fun countIfLive ([], count : int64) = count
    | countIfLive (offer :: rest, count) = if count >= 0 andalso isLive offer then countIfLive (rest, count + 1) else ~1

  (* Copying a long queue for nothing would add a quarter to the memory of its threads. *)
  fun renewed (front, back, offer) =
    case countIfLive (front, countIfLive (back, 16)) of
      ~1 =>
        let val (later, count) = reverseLive (back, [], 16)
            val (all, count) = reverseLive (reverseOnto (front, []), later, count)
        in Many {front = all, back = [offer], credit = count} end
    | count => Many {front = front, back = offer :: back, credit = count}

  fun added (Empty, offer) = One offer
    | added (One first, offer) = if isLive first then Many {front = [first], back = [offer], credit = 16} else One offer
    | added (Many {front, back, credit = 0}, offer) = renewed (front, back, offer)
    | added (Many {front, back, credit}, offer) = Many {front = front, back = offer :: back, credit = credit - 1}

  fun add (queue, offer) = queue := added (!queue, offer)

  fun takeAmong (queue, [], [], _) = (queue := Empty; NONE)
    | takeAmong (queue, [], back, credit) = takeAmong (queue, reverseOnto (back, []), [], credit)
    | takeAmong (queue, offer :: front, back, credit) =
        if win offer then
          ( queue := (case (front, back) of ([], []) => Empty | _ => Many {front = front, back = back, credit = credit})
          ; SOME offer )
        else takeAmong (queue, front, back, credit)

  (* Wins the oldest offer that is live. *)
  fun take queue =
    case !queue of
      Empty => NONE
    | One offer => (queue := Empty; if win offer then SOME offer else NONE)
    | Many {front, back, credit} => takeAmong (queue, front, back, credit)

  fun toList Empty = []
    | toList (One offer) = [offer]
    | toList (Many {front, back, ...}) = reverseOnto (reverseOnto (front, []), reverseOnto (back, []))

  fun any test [] = false
    | any test (x :: rest) = test x orelse any test rest

  (* Whether the fiber with this claim would find a partner. *)
  fun hasPartner (queue, own) =
    let fun suits (offer as Offer {claim, ...}) = claim <> own andalso isLive offer
    in
      case !queue of
        Empty => false
      | One offer => suits offer
      | Many {front, back, ...} => any suits front orelse any suits back
    end

  fun signalAll queue =
    let fun each [] = () | each (offer :: rest) = (signal offer; each rest)
    in case queue of Empty => () | One offer => signal offer | _ => each (toList queue) end
end

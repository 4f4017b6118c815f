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

  (* A long queue is kept in short runs, each oldest first, because reversing all of it would double its memory. The
     first list of runs has the oldest first, and the second the newest. *)
  datatype 'a runs = Short | Long of 'a list list * 'a list list

  (* After `credit` more additions, the offers that are no longer live are dropped. *)
  datatype ('gives, 'gets) queue =
      Empty
    | One of ('gives, 'gets) t
    | Many of {front : ('gives, 'gets) t list, middle : ('gives, 'gets) t runs, back : ('gives, 'gets) t list, credit : int64}

  fun reverseOnto ([], later) = later
    | reverseOnto (x :: rest, later) = reverseOnto (rest, x :: later)

  fun any test [] = false
    | any test (x :: rest) = test x orelse any test rest

  fun sealed (Short, back) = Long ([], [reverseOnto (back, [])])
    | sealed (Long (early, late), back) = Long (early, reverseOnto (back, []) :: late)

  fun inOrder (front, Short) = [front]
    | inOrder (front, Long (early, late)) = front :: reverseOnto (reverseOnto (early, []), reverseOnto (late, []))

  fun reverseLive ([], live) = live
    | reverseLive (offer :: rest, live) = reverseLive (rest, if isLive offer then offer :: live else live)

  fun lengthOnto ([], count : int64) = count
    | lengthOnto (_ :: rest, count) = lengthOnto (rest, count + 1)

  fun renewed (runs, offer) =
    let
      fun from ([], late, count) = Many {front = [], middle = Long ([], late), back = [offer], credit = count}
        | from (run :: rest, late, count) =
            case if any (not o isLive) run then reverseOnto (reverseLive (run, []), []) else run of
              [] => from (rest, late, count)
            | live => from (rest, live :: late, lengthOnto (live, count))
    in
      from (runs, [], 16)
    end

  fun added (Empty, offer) = One offer
    | added (One first, offer) =
        if isLive first then Many {front = [first], middle = Short, back = [offer], credit = 16} else One offer
    | added (Many {front, middle, back, credit}, offer) =
        if credit mod 256 <> 0 then Many {front = front, middle = middle, back = offer :: back, credit = credit - 1}
        else if credit = 0 then renewed (inOrder (front, sealed (middle, back)), offer)
        else Many {front = front, middle = sealed (middle, back), back = [offer], credit = credit - 1}

  fun add (queue, offer) = queue := added (!queue, offer)

  fun takeAmong (queue, offer :: front, middle, back, credit) =
        if win offer then
          ( queue :=
              (case (front, middle, back) of
                 ([], Short, []) => Empty
               | _ => Many {front = front, middle = middle, back = back, credit = credit})
          ; SOME offer )
        else takeAmong (queue, front, middle, back, credit)
    | takeAmong (queue, [], middle, back, credit) =
        case (middle, back) of
          (Short, []) => (queue := Empty; NONE)
        | (Short, _) => takeAmong (queue, reverseOnto (back, []), Short, [], credit)
        | (Long ([], []), _) => takeAmong (queue, [], Short, back, credit)
        | (Long ([], late), _) => takeAmong (queue, [], Long (reverseOnto (late, []), []), back, credit)
        | (Long (run :: early, late), _) => takeAmong (queue, run, Long (early, late), back, credit)

  (* Wins the oldest offer that is live. *)
  fun take queue =
    case !queue of
      Empty => NONE
    | One offer => (queue := Empty; if win offer then SOME offer else NONE)
    | Many {front, middle, back, credit} => takeAmong (queue, front, middle, back, credit)

  (* Whether the fiber with this claim would find a partner. *)
  fun hasPartner (queue, own) =
    let
      fun suits (offer as Offer {claim, ...}) = claim <> own andalso isLive offer
      fun within Short = false
        | within (Long (early, late)) = any (any suits) early orelse any (any suits) late
    in
      case !queue of
        Empty => false
      | One offer => suits offer
      | Many {front, middle, back, ...} => any suits front orelse any suits back orelse within middle
    end

  fun signalAll Empty = ()
    | signalAll (One offer) = signal offer
    | signalAll (Many {front, middle, back, ...}) =
        let fun each _ [] = () | each action (x :: rest) = (action x : unit; each action rest)
        in each (each signal) (inOrder (front, sealed (middle, back))) end
end

structure CML : CML =
struct
  val version = {system = "Concurrent ML (weft)", version_id = [1, 0], date = ""}
  val banner = "Concurrent ML (weft)"

  datatype thread_id = datatype WeftThreadId.t
  type 'a chan = 'a WeftChannel.t
  type 'a event = 'a WeftEvent.t

  fun numberOf (Thread {number, ...}) = number
  val getTid = WeftThreadId.current
  fun sameTid (a, b) = numberOf a = numberOf b
  fun compareTid (a, b) = WeftIndex.compareIndices (numberOf a, numberOf b)
  fun hashTid thread = (_prim "convert" : int64 -> word;) (numberOf thread)
  fun tidToString thread = "[" ^ StringCvt.padLeft #"0" 6 (Int.toString (WeftRaw.toInt (numberOf thread))) ^ "]"

  val spawn = WeftThread.spawn
  fun spawnc body x = spawn (fn () => body x)
  val exit = WeftThread.exit
  val yield = WeftThread.yield
  fun joinEvt thread = WeftEvent.ofLatch (WeftThreadId.ended thread)

  fun newThreadProp (initial : unit -> 'a) =
    let
      exception Property of 'a
      fun properties () = WeftThreadId.properties (getTid ())
      fun find [] = NONE
        | find (Property x :: _) = SOME x
        | find (_ :: rest) = find rest
      fun peek () = find (!(properties ()))
      (* The branches of a fork share their thread. *)
      fun replace entries =
        let
          val old = !(properties ())
          val others = List.filter (fn Property _ => false | _ => true) old
        in
          if WeftLatch.swap (properties (), old, entries @ others) then () else replace entries
        end
      fun set x = replace [Property x]
      fun get () = case peek () of SOME x => x | NONE => let val x = initial () in set x; x end
    in
      {clrFn = fn () => replace [], getFn = get, peekFn = peek, setFn = set}
    end

  fun newThreadFlag () =
    let val {getFn, setFn, ...} = newThreadProp (fn () => false) in {getFn = getFn, setFn = setFn} end

  val channel = WeftChannel.new
  val sameChannel = WeftChannel.same
  fun send message = WeftChannel.exchange (WeftChannel.sending message)
  fun recv channel = WeftChannel.exchange (WeftChannel.receiving channel)
  fun sendEvt message = WeftChannel.event (WeftChannel.sending message)
  fun recvEvt channel = WeftChannel.event (WeftChannel.receiving channel)
  fun sendPoll message = isSome (WeftChannel.poll (WeftChannel.sending message))
  fun recvPoll channel = WeftChannel.poll (WeftChannel.receiving channel)

  val never = WeftEvent.Choose []
  val alwaysEvt = WeftEvent.always
  fun wrap (event, after) = WeftEvent.around (fn result => after (result ())) event
  fun wrapHandler (event, handler) = WeftEvent.around (fn result => result () handle e => handler e) event
  val guard = WeftEvent.Guard
  fun withNack make = WeftEvent.WithNack (fn nack => make (WeftEvent.ofLatch nack))
  val choose = WeftEvent.Choose
  val sync = WeftEvent.sync
  fun select events = sync (choose events)
  fun timeOutEvt time = guard (fn () => WeftEvent.after (WeftTime.toTimeout time))
  fun atTimeEvt time = guard (fn () => timeOutEvt (Time.- (time, Time.now ())))
end

(* The fibers that are ready to run. Each worker has a queue that no other touches, and gives part of it away when
   asked. The caller is masked. *)
structure WeftReady =
struct
  local
    open WeftFiber
  in
    val isParallel = (_import "weft_worker_count" : unit -> int64;) () > 1 orelse WeftFiber.isCalledFromC ()

    (* A lock that is held only briefly, by a masked fiber that does not block meanwhile. *)
    fun contend (lock, tries : int64) =
      if !lock = 0 andalso WeftLock.swap (lock, 0, 1) then ()
      else if tries < 200 then contend (lock, tries + 1)
      else ((_import "weft_yield" collects : unit -> unit;) (); contend (lock, 0))

    fun lock lock = if not isParallel orelse WeftLock.swap (lock, 0, 1) then () else contend (lock, 0)
    fun unlock lock = if isParallel then (WeftLock.swap (lock, 1, 0); ()) else ()

    (* What resumes a fiber sets the mask, and never returns. *)
    datatype queue = Empty | Ready of context * (unit -> unit) * queue

    fun count () = number Local.ready

    (* The two ends mean nothing while the count is 0. *)
    fun push (context, resume) =
      ( if count () = 0 then (store (Local.front, Ready (context, resume, Empty)); store (Local.back, Empty))
        else store (Local.back, Ready (context, resume, load Local.back))
      ; add (Local.ready, 1) )

    fun reverse (Empty, later) = later
      | reverse (Ready (context, resume, rest), later) = reverse (rest, Ready (context, resume, later))

    fun front () =
      case load Local.front of
        Empty => let val back = load Local.back in store (Local.back, Empty); reverse (back, Empty) end
      | front => front

    (* The queue must not be empty. The third field of the result means nothing. *)
    fun pop () =
      case front () of
        Empty => Empty
      | first as Ready (_, _, rest) => (store (Local.front, rest); add (Local.ready, ~1); first)

    (* Takes back the newest fiber if it has this context. *)
    fun withdraw (context : context) =
      let
        fun from side =
          case load side of
            Empty => ()
          | Ready (newest, _, rest) =>
              if (_prim "identical" : context * context -> bool;) (newest, context) then
                (store (side, rest); add (Local.ready, ~1))
              else ()
      in
        if count () = 0 then () else case load Local.back of Empty => from Local.front | _ => from Local.back
      end

    (* Batches that any worker may take, oldest first. Each has its newest fiber first. *)
    val shared : queue list ref = ref []
    val sharedLock = WeftLock.new ()

    fun post () = (_import "weft_threads_post" : unit -> unit;) ()

    fun share (wanted : int64) =
      let
        fun gather (0 : int64, batch) = batch
          | gather (left, batch) =
              case pop () of
                Empty => batch
              | Ready (context, resume, _) => gather (left - 1, Ready (context, resume, batch))
        fun append ([], batch) = [batch]
          | append (first :: rest, batch) = first :: append (rest, batch)
      in
        if wanted = 0 orelse not isParallel then ()
        else
          let val batch = gather (wanted, Empty)
          in lock sharedLock; shared := append (!shared, batch); unlock sharedLock; post () end
      end

    fun adoptBatch () =
      let
        fun pushAll Empty = ()
          | pushAll (Ready (context, resume, rest)) = (push (context, resume); pushAll rest)
      in
        lock sharedLock;
        case !shared of
          [] => unlock sharedLock
        | batch :: rest =>
            ( shared := rest
            ; unlock sharedLock
            ; (case rest of [] => () | _ => post ())
            ; pushAll (reverse (batch, Empty)) )
      end
  end
end

(* Functional input streams over any element type: a chain of chunks that grows at its end. *)
structure WeftIn =
struct
  datatype state = Active | Truncated | Closed

  (* `read` takes the least number of elements worth asking for. `attempt` is NONE where `read` would block. *)
  type ('e, 'pos, 'reader) device =
    { name : string, reader : 'reader, read : int64 -> 'e vector, attempt : unit -> 'e vector option
    , available : unit -> int64, position : unit -> 'pos option, close : unit -> unit }

  (* `start` is the reader's position at the chunk's first element. The chunk after an end of stream is empty. *)
  datatype ('e, 'pos, 'reader) chunk = Chunk of
    { data : 'e vector, start : 'pos option, next : ('e, 'pos, 'reader) link ref
    , source : {device : ('e, 'pos, 'reader) device, state : state ref, lock : WeftLock.t} }
  and ('e, 'pos, 'reader) link = Unread | More of ('e, 'pos, 'reader) chunk | End of ('e, 'pos, 'reader) chunk

  type ('e, 'pos, 'reader) t = ('e, 'pos, 'reader) chunk * int64

  fun new (device, data) : ('e, 'pos, 'reader) t =
    (Chunk { data = data, start = NONE, next = ref Unread
           , source = {device = device, state = ref Active, lock = WeftLock.new ()} }, 0)

  fun dataOf (Chunk {data, ...}) = data
  fun left (chunk, offset) = WeftVector.length (dataOf chunk) - offset
  fun past chunk = (chunk, WeftVector.length (dataOf chunk))

  fun guarded (Chunk {source = {device, lock, ...}, ...}, function) action =
    WeftLock.holding lock action
    handle cause => raise IO.Io {name = #name device, function = function, cause = cause}

  (* What follows a chunk. It stays Unread if the stream is truncated or `fetch` gives nothing. *)
  fun extend (chunk as Chunk {next, source as {device, state, ...}, ...}, function, fetch) =
    let
      fun link (start, data) =
        (if WeftVector.length data = 0 then End
          else More) (Chunk {data = data, start = start, next = ref Unread, source = source})
      fun fill () =
        case (!next, !state) of
          (Unread, Active) =>
            let val start = #position device ()
            in case fetch device of SOME data => next := link (start, data) | NONE => () end
        | _ => ()
    in
      case !next of Unread => guarded (chunk, function) fill | _ => ();
      !next
    end

  fun following (chunk, function, wanted) =
    extend (chunk, function, fn device : ('e, 'pos, 'reader) device => SOME (#read device wanted))

  fun input (chunk, offset) =
    if left (chunk, offset) > 0 then (WeftVector.extract (dataOf chunk, offset, left (chunk, offset)), past chunk)
    else
      case following (chunk, "input", 0) of
        Unread => (WeftRaw.empty (), past chunk)
      | More next => (dataOf next, past next)
      | End next => (dataOf next, past next)

  fun input1 (chunk as Chunk {data, ...}, offset) =
    if offset < WeftVector.length data then SOME (WeftVector.sub (data, offset), (chunk, WeftIndex.+ (offset, 1)))
    else
      (* Only the chunk comes from the call, so that the caller need not box the result. *)
      case (WeftRaw.cold (); following (chunk, "input1", 0)) of
        More next => SOME (WeftVector.sub (dataOf next, 0), (next, 1 : int64))
      | _ => NONE

  fun endOfStream (chunk, offset) =
    left (chunk, offset) = 0 andalso (case following (chunk, "endOfStream", 0) of More _ => false | _ => true)

  (* The next `count` elements, which have all been read. *)
  fun gather ((chunk as Chunk {data, next, ...}, offset), count) =
    if count <= left (chunk, offset) then WeftVector.extract (data, offset, count)
    else
      case (left (chunk, offset), !next) of
        (0, More next) => gather ((next, 0), count)
      | _ =>
          let
            val to = WeftArray.alloc (WeftIndex.checkLength count)
            fun fill (chunk as Chunk {data, next, ...}, offset, at) =
              let val part = WeftRaw.min (count - at, left (chunk, offset))
              in
                WeftArray.copyVector (to, at, data, offset, part);
                case !next of More next => if at + part < count then fill (next, 0, at + part) else () | _ => ()
              end
          in
            fill (chunk, offset, 0); WeftArray.freeze to
          end

  (* Reads up to the place that `stop` finds, or through the next end of stream. `stop` takes a chunk's data,
     the offset in it and the count so far, and gives an offset or ~1. `wanted` takes the count so far. *)
  fun inputUntil (stream, function, stop, wanted) =
    let
      fun scan ((chunk, offset), count : int64) =
        let val found : int64 = stop (dataOf chunk, offset, count)
        in
          if found >= 0 then (count + found - offset, (chunk, found))
          else
            let val count = count + left (chunk, offset)
            in
              case following (chunk, function, wanted count) of
                Unread => (count, past chunk)
              | More next => scan ((next, 0), count)
              | End next => (count, past next)
            end
        end
      val (count, rest) = scan (stream, 0)
    in
      (gather (stream, count), rest)
    end

  fun inputN (stream, n : int64) =
    let
      fun stop (data, offset, count) = if n - count <= WeftVector.length data - offset then offset + (n - count) else ~1
    in
      if n < 0 then raise Size else inputUntil (stream, "inputN", stop, fn _ => 0)
    end

  fun inputAll (stream as (Chunk {source = {device, ...}, ...}, _)) =
    inputUntil (stream, "inputAll", fn _ => ~1, fn count => if count = 0 then #available device () handle _ => 0 else 0)

  fun canInput ((chunk as Chunk {source = {state, ...}, ...}, offset), n : int64) =
    if n < 0 then raise Size
    else if left (chunk, offset) > 0 then SOME (WeftRaw.min (n, left (chunk, offset)))
    else
      case extend (chunk, "canInput", fn device : ('e, 'pos, 'reader) device => #attempt device ()) of
        Unread => if !state = Active then NONE else SOME 0
      | More next => SOME (WeftRaw.min (n, left (next, 0)))
      | End _ => SOME 0

  fun close (chunk as Chunk {source = {device, state, ...}, ...}, _ : int64) =
    guarded (chunk, "closeIn") (fn () => if !state = Closed then () else (state := Closed; #close device ()))

  (* The stream past everything that has been read. *)
  fun exhausted (chunk as Chunk {next, ...}, _ : int64) =
    case !next of Unread => past chunk | More next => exhausted (next, 0) | End next => exhausted (next, 0)

  fun whileActive (chunk as Chunk {source = {device, state, ...}, ...}, function) action =
    guarded (chunk, function) (fn () => if !state = Active then action device else raise IO.ClosedStream)

  fun getReader (stream as (chunk as Chunk {source = {state, ...}, ...}, _)) =
    let val reader = whileActive (chunk, "getReader") (fn device => (state := Truncated; #reader device))
    in (reader, #1 (inputUntil (stream, "getReader", fn _ => ~1, fn _ => 0))) end

  (* `advance` gives the position that is some elements after another. *)
  fun position advance (chunk as Chunk {start, next, ...}, offset) =
    whileActive (chunk, "filePosIn") (fn device =>
      let
        fun known (SOME position) = position
          | known NONE = raise IO.RandomAccessNotSupported
        val after =
          case !next of
            Unread => #position device ()
          | More (Chunk {start, ...}) => start
          | End (Chunk {start, ...}) => start
      in
        case (left (chunk, offset), start) of
          (0, _) => known after
        | (_, SOME start) => advance (#reader device, start, offset)
        | (unread, NONE) => advance (#reader device, known after, ~ unread)
      end)
end

(* Buffered output streams over any element type. *)
structure WeftOut =
struct
  (* What getWriter gives back: a descriptor, or a PRIM_IO writer that its own instance wrapped. *)
  datatype origin = Descriptor of int64 | Writer of exn

  (* A failed stream is still active, but the program has been told that its buffer could not be written. *)
  datatype state = Active | Failed | Terminated | Closed

  type 'e sink =
    { name : string, origin : origin, size : int64, endsLine : 'e -> bool
    , write : 'e array * int64 * int64 -> int64, writeVector : ('e vector * int64 * int64 -> int64) option
    , close : unit -> unit }

  (* Elements may be added without the lock or any other check while `used` stays within `room`.
     `room` is zero until the buffer exists, and whenever the state, the mode or other workers forbid that.
     It is negated for a stream that is buffered by lines, where it holds for an element that ends no line. *)
  type 'e t =
    { buffer : 'e array ref, used : int64 ref, room : int64 ref
    , mode : IO.buffer_mode ref, state : state ref, lock : WeftLock.t, sink : 'e sink }

  fun isActive (out : 'e t) = case !(#state out) of Active => true | Failed => true | _ => false

  (* Runs an operation under the lock, with its failure as the cause of Io. *)
  fun guarded (out : 'e t, function) action =
    WeftLock.holding (#lock out) action
    handle cause => raise IO.Io {name = #name (#sink out), function = function, cause = cause}

  (* After a failure the buffer holds exactly what was not written. *)
  fun drain ({buffer, used, room, state, sink, ...} : 'e t) =
    let
      val done : int64 ref = ref 0
      fun loop () =
        if !done < !used then (done := !done + #write sink (!buffer, !done, !used - !done); loop ())
        else used := 0
      fun keepRest () =
        (used := !used - !done; WeftArray.copy (!buffer, 0, !buffer, !done, !used); state := Failed; room := 0)
    in
      loop () handle e => (keepRest (); raise e)
    end

  fun prepare (out as {buffer, room, mode, state, sink, ...} : 'e t) =
    ( if isActive out then state := Active else raise IO.ClosedStream
    ; if WeftArray.length (!buffer) = 0 then buffer := WeftArray.alloc (#size sink) else ()
    ; room :=
        (if WeftLock.isNeeded () then 0
         else case !mode of IO.BLOCK_BUF => #size sink | IO.LINE_BUF => WeftIndex.- (0, #size sink) | IO.NO_BUF => 0) )

  fun append (out as {buffer, used, sink, ...} : 'e t, from, start, count) =
    let val part = WeftRaw.min (count, #size sink - !used)
    in
      WeftArray.copyVector (!buffer, !used, from, start, part);
      used := !used + part;
      if part < count then (drain out; append (out, from, start + part, count - part)) else ()
    end

  (* More than a buffer's worth is written from where it lies, if the sink can do that. *)
  fun put (out as {sink = {size, writeVector, ...}, ...} : 'e t, from, start, count) =
    case (writeVector, count > size) of
      (SOME write, true) =>
        let fun loop done = if done < count then loop (done + write (from, start + done, count - done)) else ()
        in drain out; loop 0 end
    | _ => append (out, from, start, count)

  fun settle (out : 'e t, hasLineEnd) =
    case !(#mode out) of
      IO.BLOCK_BUF => ()
    | IO.LINE_BUF => if hasLineEnd () then drain out else ()
    | IO.NO_BUF => drain out

  fun outputSlowly (out : 'e t, from, start, count) =
    let
      fun hasLineEnd i = i >= start andalso (#endsLine (#sink out) (WeftVector.sub (from, i)) orelse hasLineEnd (i - 1))
    in
      guarded (out, "output") (fn () =>
        (prepare out; put (out, from, start, count); settle (out, fn () => hasLineEnd (start + count - 1))))
    end

  fun outputPart (out as {buffer, used, room, ...} : 'e t, from, start, count) =
    let
      val at = !used
      val next = WeftIndex.+ (at, count)
    in
      if next < !room then (WeftArray.copyVector (!buffer, at, from, start, count); used := next)
      else (WeftRaw.cold (); outputSlowly (out, from, start, count))
    end

  fun output (out, from) = outputPart (out, from, 0, WeftVector.length from)

  fun output1Slowly (out as {buffer, used, sink, ...} : 'e t, x) =
    guarded (out, "output1") (fn () =>
      ( prepare out
      ; if !used = #size sink then drain out else ()
      ; WeftArray.update (!buffer, !used, x)
      ; used := !used + 1
      ; settle (out, fn () => #endsLine sink x) ))

  fun output1 (out as {buffer, used, room, sink, ...} : 'e t, x) =
    let
      val at = !used
      fun add () = (WeftArray.update (!buffer, at, x); used := WeftIndex.+ (at, 1))
    in
      if at < !room then add ()
      else if (WeftRaw.cold (); WeftIndex.+ (at, !room) < 0 andalso not (#endsLine sink x)) then add ()
      else (WeftRaw.cold (); output1Slowly (out, x))
    end

  fun flush out = guarded (out, "flushOut") (fn () => drain out)

  fun stop (out as {buffer, room, state, ...} : 'e t, final) =
    (drain out; room := 0; buffer := WeftArray.alloc 0; state := final)

  fun close (out : 'e t) =
    guarded (out, "closeOut") (fn () =>
      if !(#state out) = Closed then () else (stop (out, Closed); #close (#sink out) ()))

  (* Closes a stream whose reader has gone, without what is left in its buffer. *)
  fun abandon (out : 'e t) = (WeftLock.holding (#lock out) (fn () => #used out := 0); close out)

  fun new (sink : 'e sink, mode) : 'e t =
    let
      val out =
        { buffer = ref (WeftArray.alloc 0), used = ref 0, room = ref 0
        , mode = ref mode, state = ref Active, lock = WeftLock.new (), sink = sink }
      (* The system closes descriptors. *)
      fun finish () =
        case (!(#state out), #origin sink) of
          (Active, Descriptor _) => flush out
        | (Active, Writer _) => (flush out; #close sink () handle _ => (); #state out := Closed; #room out := 0)
        | _ => ()
    in
      WeftMain.register {isOpen = fn () => isActive out, finish = finish, salvage = fn () => drain out};
      out
    end

  (* Writes some of the elements, which are bytes, waiting even if the descriptor is non-blocking. *)
  fun writeDescriptor (fd, isPipe) (from : 'e array, start, count) =
    if WeftLock.mayBeNeeded () then
      WeftC.withMemory count (fn memory =>
        ( WeftC.storeArray (memory, from, start, count)
        ; WeftError.check (WeftWait.write (fd, memory, count, true)) ))
    else
      WeftError.check
        ((_import "weft_sys_write_part" : int64 * 'e array * int64 * int64 * bool -> int64;)
           (fd, from, start, count, isPipe))

  fun writeVector (fd, isPipe) (from : 'e vector, start, count) =
    WeftError.check
      ((_import "weft_sys_write_part" : int64 * 'e vector * int64 * int64 * bool -> int64;)
         (fd, from, start, count, isPipe))

  fun closeDescriptor fd =
    ( WeftError.require ((_import "weft_sys_close" : int64 -> int64;) fd)
    ; if WeftFiber.canWait () then WeftFiber.ask (WeftFiber.Closed fd) else () )

  fun isTerminal fd = (_import "weft_sys_is_terminal" : int64 -> bool;) fd
  fun usualMode fd = if isTerminal fd then IO.LINE_BUF else IO.BLOCK_BUF

  fun onDescriptor (fd, name, mode, endsLine) =
    let val isPipe = (_import "weft_sys_is_pipe" : int64 -> bool;) fd
    in
      new ({ name = name, origin = Descriptor fd, size = 32768, endsLine = endsLine
           , write = writeDescriptor (fd, isPipe), close = fn () => closeDescriptor fd
           , writeVector = if WeftLock.mayBeNeeded () then NONE else SOME (writeVector (fd, isPipe)) }, mode)
    end

  fun isNewline (c : char) = c = #"\n"
end

(* Waiting for descriptors without holding a worker, in a program that has threads. *)
structure WeftWait =
struct
  fun isReady (fd, writing) = (_import "weft_sys_ready" : int64 * bool * bool -> int64;) (fd, writing, false) <> 0

  (* It may return early. *)
  fun sleepOn (fd, writing) =
    WeftFiber.ask
      (if writing then WeftFiber.Wait ([(fd, WeftC.constant "POLLOUT")], ~1)
       else WeftFiber.Read [(fd, WeftC.constant "POLLIN")])

  (* A task that is cancelled while it holds a stream's lock runs on until it lets go, but must take no input. *)
  fun givesUp (_, writing) = not writing andalso WeftFiber.isCancelled (WeftFiber.context ())
  fun cancelled () = ~ (WeftC.constant "ECANCELED")

  (* So that no other thread of this worker comes between the test and the transfer. *)
  fun holdOnceReady target =
    ( WeftFiber.hold ()
    ; if isReady target orelse givesUp target then () else (WeftFiber.release (); sleepOn target; holdOnceReady target) )

  (* For what no descriptor announces. The pauses grow with the wait, to 20 ms. *)
  fun retry (attempt : unit -> 'a option) =
    let
      fun after pause =
        case attempt () of
          SOME result => result
        | NONE => (WeftFiber.ask (WeftFiber.Wait ([], pause)); after (WeftRaw.min (pause + pause div 8, 20000000)))
    in
      after 100000
    end

  fun mayBlock fd =
    let val flags = (_import "weft_sys_fcntl" : int64 * int64 * int64 -> int64;) (fd, WeftC.constant "F_GETFL", 0)
    in (_prim "andb" : int64 * int64 -> int64;) (flags, WeftC.constant "O_NONBLOCK") = 0 end

  (* Makes a call that blocks unless the descriptor is ready. A patient one waits even if it is non-blocking. *)
  fun whenReady (fd, writing, patient) call =
    if WeftFiber.canWait () andalso (patient orelse mayBlock fd) then
      let
        val () = holdOnceReady (fd, writing)
        val result = if givesUp (fd, writing) then cancelled () else WeftC.wait call
      in
        WeftFiber.release (); result
      end
    else WeftC.wait call

  (* Has `send` move all the bytes, unless it fails. A failure after some progress is left for the next call. *)
  fun inPieces (memory, count : int64, send : word64 * int64 -> int64) =
    let
      fun from done =
        let val moved = send (memory + WeftRaw.toWord done, count - done)
        in
          if moved < 0 then (if done = 0 then moved else done)
          else if moved = 0 orelse done + moved = count then done + moved
          else from (done + moved)
        end
    in
      from 0
    end

  fun write (fd, memory, count, patient) =
    let
      fun call (memory, count) () =
        (_import "weft_sys_write" blocking : int64 * word64 * int64 * bool -> int64;) (fd, memory, count, patient)
      (* A pipe that is ready has room for only this much. *)
      fun piece (memory, count) =
        whenReady (fd, true, patient) (call (memory, WeftRaw.min (count, WeftC.constant "PIPE_BUF")))
    in
      if WeftFiber.canWait () andalso (_import "weft_sys_regular_size" : int64 -> int64;) fd < 0 then
        inPieces (memory, count, piece)
      else WeftC.wait (call (memory, count))
    end

  (* Makes a call on a socket, which takes more flags. *)
  fun onSocket (fd, writing, patient) (call : int64 -> int64) =
    let
      fun attempt () =
        let val result = call (WeftC.constant "MSG_DONTWAIT")
        in
          if result = ~ (WeftC.constant "EAGAIN") andalso patient andalso mayBlock fd then
            (sleepOn (fd, writing); if givesUp (fd, writing) then cancelled () else attempt ())
          else result
        end
    in
      if WeftFiber.canWait () then attempt ()
      else WeftC.wait (fn () => call (if patient then 0 else WeftC.constant "MSG_DONTWAIT"))
    end
end

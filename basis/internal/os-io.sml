structure WeftOSIO =
struct
  datatype iodesc = datatype WeftFile.iodesc

  fun hash (Iodesc fd) = WeftFileSystem.hash fd
  fun compare (Iodesc a, Iodesc b) = WeftIndex.compareIndices (a, b)

  datatype iodesc_kind = File | Directory | Link | Terminal | Pipe | Socket | Device

  structure Kind =
  struct
    val file = File
    val dir = Directory
    val symlink = Link
    val tty = Terminal
    val pipe = Pipe
    val socket = Socket
    val device = Device
  end

  fun kind (Iodesc fd) =
    let
      val status = WeftFileSystem.fstat fd
      val kinds =
        [("S_IFREG", File), ("S_IFDIR", Directory), ("S_IFLNK", Link), ("S_IFIFO", Pipe), ("S_IFSOCK", Socket)]
    in
      case List.find (fn (name, _) => WeftFileSystem.isKind name status) kinds of
        SOME (_, kind) => kind
      | NONE => if WeftOut.isTerminal fd then Terminal else Device
    end

  (* A descriptor and the events asked for; then also the events that happened. *)
  datatype poll_desc = Request of int64 * int64
  datatype poll_info = Answer of poll_desc * int64
  exception Poll

  fun pollDesc (Iodesc fd) = SOME (Request (fd, 0))
  fun pollToIODesc (Request (fd, _)) = Iodesc fd
  fun add name (Request (fd, events)) = Request (fd, WeftFileSystem.orb (events, WeftC.constant name))
  fun pollIn request = add "POLLIN" request
  fun pollOut request = add "POLLOUT" request
  fun pollPri request = add "POLLPRI" request
  fun has name events = WeftFileSystem.andb (events, WeftC.constant name) <> 0
  fun isIn (Answer (_, events)) = has "POLLIN" events
  fun isOut (Answer (_, events)) = has "POLLOUT" events
  fun isPri (Answer (_, events)) = has "POLLPRI" events
  fun infoToPollDesc (Answer (request, _)) = request

  (* After a hang-up or an error, a transfer proceeds at once, to meet the end of stream or the error. *)
  fun answer (request as Request (_, asked), happened) =
    let
      val ended =
        if has "POLLHUP" happened orelse has "POLLERR" happened then WeftC.constant "POLLIN" + WeftC.constant "POLLOUT"
        else 0
      val events = WeftFileSystem.andb (asked, WeftFileSystem.orb (happened, ended))
    in
      if has "POLLNVAL" happened then WeftError.failWith "EBADF" else if events = 0 then NONE
      else SOME (Answer (request, events))
    end

  (* One answer for each request. *)
  fun pollEach (requests, timeout) =
    let val count = WeftIndex.fromInt (length requests)
    in
      WeftC.withMemory (16 * count) (fn memory =>
        let
          fun store (Request (fd, events), at) = (WeftC.storeNumbers (at, [fd, events]); at + 0w16)
          fun load (request, (at, answers)) = (at + 0w16, answer (request, WeftC.loadNumber (at, 1)) :: answers)
          val nanoseconds = case timeout of SOME time => WeftTime.toTimeout time | NONE => ~1
          fun call nanoseconds =
            ( foldl store memory requests
            ; WeftError.check (WeftC.wait (fn () =>
                (_import "weft_sys_poll" blocking : word64 * int64 * int64 -> int64;) (memory, count, nanoseconds))) )
          fun now () = WeftTime.clock "CLOCK_MONOTONIC"
          fun sleepSince start =
            let
              val left = if nanoseconds < 0 then ~1 else WeftRaw.max (0, nanoseconds - (now () - start))
              val watched = List.filter (fn (fd, _) => fd >= 0) (map (fn Request request => request) requests)
            in
              if call 0 > 0 orelse left = 0 then () else (WeftFiber.ask (WeftFiber.Wait (watched, left)); sleepSince start)
            end
        in
          if WeftFiber.canWait () then sleepSince (now ()) else ignore (call nanoseconds);
          rev (#2 (foldl load (memory, []) requests))
        end)
    end

  fun poll query = List.mapPartial (fn answer => answer) (pollEach query)
end

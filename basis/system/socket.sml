structure Socket : SOCKET =
struct
  open WeftSocketTypes

  datatype dgram = Datagram
  datatype 'mode stream = Stream
  datatype passive = Passive
  datatype active = Active

  fun nameIn (table, wanted) =
    case List.find (fn (_, value) => value = wanted) table of SOME (name, _) => name | NONE => "UNKNOWN"
  fun valueIn (table, wanted : string) = Option.map #2 (List.find (fn (name, _) => name = wanted) table)

  structure AF =
  struct
    type addr_family = addr_family
    fun list () = map (fn name => (name, family ("AF_" ^ name))) ["UNIX", "INET", "INET6", "UNSPEC"]
    fun toString wanted = nameIn (list (), wanted)
    fun fromString name = valueIn (list (), name)
  end

  structure SOCK =
  struct
    type sock_type = sock_type
    val stream = kind "SOCK_STREAM"
    val dgram = kind "SOCK_DGRAM"
    fun list () = [("STREAM", stream), ("DGRAM", dgram)]
    fun toString wanted = nameIn (list (), wanted)
    fun fromString name = valueIn (list (), name)
  end

  structure Ctl =
  struct
    fun option name = ("SOL_SOCKET", name)
    fun narrow (n : int64) = WeftRaw.max (~1, WeftRaw.min (n, 0x7FFFFFFF))
    fun getDEBUG socket = getFlag (option "SO_DEBUG") socket
    fun setDEBUG setting = setFlag (option "SO_DEBUG") setting
    fun getREUSEADDR socket = getFlag (option "SO_REUSEADDR") socket
    fun setREUSEADDR setting = setFlag (option "SO_REUSEADDR") setting
    fun getKEEPALIVE socket = getFlag (option "SO_KEEPALIVE") socket
    fun setKEEPALIVE setting = setFlag (option "SO_KEEPALIVE") setting
    fun getDONTROUTE socket = getFlag (option "SO_DONTROUTE") socket
    fun setDONTROUTE setting = setFlag (option "SO_DONTROUTE") setting
    fun getBROADCAST socket = getFlag (option "SO_BROADCAST") socket
    fun setBROADCAST setting = setFlag (option "SO_BROADCAST") setting
    fun getOOBINLINE socket = getFlag (option "SO_OOBINLINE") socket
    fun setOOBINLINE setting = setFlag (option "SO_OOBINLINE") setting
    fun getSNDBUF socket = WeftRaw.toInt (getOption (option "SO_SNDBUF") socket)
    fun setSNDBUF (socket, size) = setOption (option "SO_SNDBUF") (socket, narrow (WeftIndex.fromInt size))
    fun getRCVBUF socket = WeftRaw.toInt (getOption (option "SO_RCVBUF") socket)
    fun setRCVBUF (socket, size) = setOption (option "SO_RCVBUF") (socket, narrow (WeftIndex.fromInt size))
    fun getTYPE socket = Kind (getOption (option "SO_TYPE") socket)
    fun getERROR socket = getFlag (option "SO_ERROR") socket

    fun getLINGER (Socket fd) =
      case check ((_import "weft_sys_get_linger" : int64 -> int64;) fd) of
        0 => NONE
      | more => SOME (WeftTime.fromParts (more - 1, 0))

    fun setLINGER (Socket fd, time) =
      let val seconds = Time.toSeconds (getOpt (time, Time.zeroTime))
      in
        if seconds < 0 orelse seconds > 0x7FFFFFFF then raise Time.Time
        else require ((_import "weft_sys_set_linger" : int64 * bool * int64 -> int64;)
          (fd, isSome time, Int64.fromLarge seconds))
      end

    fun nameOf (fd, ofPeer) =
      Address (WeftReply.string ((_import "weft_sys_socket_name" : int64 * bool -> int64;) (fd, ofPeer)))
    fun getPeerName (Socket fd) = nameOf (fd, true)
    fun getSockName (Socket fd) = nameOf (fd, false)
    fun getNREAD (Socket fd) = WeftRaw.toInt (check ((_import "weft_sys_unread_bytes" : int64 -> int64;) fd))
    fun getATMARK (Socket fd) = check ((_import "weft_sys_at_mark" : int64 -> int64;) fd) > 0
  end

  fun sameAddr (a, b) = parts a = parts b
  fun familyOfAddr address = Family (WeftReply.number (hd (parts address)))

  fun bind (Socket fd, Address bytes) =
    require ((_import "weft_sys_bind" : int64 * string * int64 -> int64;) (fd, bytes, WeftVector.length bytes))

  fun listen (Socket fd, backlog) =
    require ((_import "weft_sys_listen" : int64 * int64 -> int64;) (fd, WeftIndex.fromInt backlog))

  fun unlessBlocked operation =
    SOME (operation ())
    handle e as WeftError.SysErr (_, SOME (WeftError.Errno code)) =>
      if List.exists (fn name => constant name = code) ["EAGAIN", "EINPROGRESS", "EALREADY"] then NONE else raise e

  (* accept and connect have no flag for a single call. *)
  fun withoutBlocking (Socket fd) operation =
    let
      fun control (command, flags) =
        check ((_import "weft_sys_fcntl" : int64 * int64 * int64 -> int64;) (fd, constant command, flags))
      val flags = control ("F_GETFL", 0)
    in
      control ("F_SETFL", WeftFileSystem.orb (flags, constant "O_NONBLOCK"));
      (unlessBlocked operation handle e => (control ("F_SETFL", flags); raise e))
        before ignore (control ("F_SETFL", flags))
    end

  fun addressAndNumber reply =
    let val fields = WeftReply.strings reply in (Address (hd fields), WeftReply.number (List.last fields)) end

  fun accept (Socket fd) =
    let
      val (peer, connection) = addressAndNumber (WeftWait.whenReady (fd, false, false) (fn () =>
        (_import "weft_sys_accept" blocking : int64 -> int64;) fd))
    in
      (Socket connection, peer)
    end

  fun startConnecting (Socket fd, Address bytes) =
    WeftC.withBytes bytes (fn (address, size) =>
      require (WeftC.wait (fn () =>
        (_import "weft_sys_connect" blocking : int64 * word64 * int64 -> int64;) (fd, address, size))))

  fun acceptNB socket = withoutBlocking socket (fn () => accept socket)
  fun connectNB (socket, address) = isSome (withoutBlocking socket (fn () => startConnecting (socket, address)))

  (* Once the socket is writable, a second attempt tells how the first one ended. *)
  fun connect (target as (Socket fd, _)) =
    if WeftFiber.canWait () andalso WeftWait.mayBlock fd then
      while not (connectNB target) do (WeftFiber.ask WeftFiber.Yield; WeftWait.sleepOn (fd, true))
    else startConnecting target

  fun close (Socket fd) = WeftOut.closeDescriptor fd

  datatype shutdown_mode = NO_RECVS | NO_SENDS | NO_RECVS_OR_SENDS

  fun shutdown (Socket fd, mode) =
    require ((_import "weft_sys_shutdown" : int64 * int64 -> int64;)
      (fd, constant (case mode of NO_RECVS => "SHUT_RD" | NO_SENDS => "SHUT_WR" | NO_RECVS_OR_SENDS => "SHUT_RDWR")))

  type sock_desc = WeftFile.iodesc
  fun ioDesc (Socket fd) = WeftFile.Iodesc fd
  val sockDesc = ioDesc
  fun sameDesc (a : sock_desc, b) = a = b

  fun select {rds, wrs, exs, timeout} =
    let
      fun requests (event, descriptors) = map (event o valOf o WeftOSIO.pollDesc) descriptors
      val answers =
        WeftOSIO.poll (requests (WeftOSIO.pollIn, rds) @ requests (WeftOSIO.pollOut, wrs) @ requests
          (WeftOSIO.pollPri, exs), timeout)
      fun ready happened = map (WeftOSIO.pollToIODesc o WeftOSIO.infoToPollDesc) (List.filter happened answers)
    in
      {rds = ready WeftOSIO.isIn, wrs = ready WeftOSIO.isOut, exs = ready WeftOSIO.isPri}
    end

  type out_flags = {don't_route : bool, oob : bool}
  type in_flags = {peek : bool, oob : bool}

  val plainOut = {don't_route = false, oob = false}
  val plainIn = {peek = false, oob = false}
  fun flag (on, name) : int64 = if on then constant name else 0

  (* Each transfer takes `patient` first, and then has a blocking and a non-blocking form. *)
  fun send (base, store) patient (Socket fd, Address to, slice, {don't_route, oob}) =
    let
      val (from, start, count) = base slice
      val (start, count) = (WeftIndex.fromInt start, WeftIndex.fromInt count)
      val flags = flag (don't_route, "MSG_DONTROUTE") + flag (oob, "MSG_OOB")
      (* More than this would not be taken at once anyway. *)
      val count = if patient then count else WeftRaw.min (count, 0x400000)
    in
      WeftC.withBytes to (fn (address, size) => WeftC.withMemory count (fn memory =>
        let
          fun piece (memory, count) =
            WeftWait.onSocket (fd, true, patient) (fn more =>
              (_import "weft_sys_send" blocking : int64 * word64 * int64 * int64 * word64 * int64 -> int64;)
                (fd, memory, count, flags + more, address, size))
        in
          store (memory, from, start, count) : unit;
          WeftRaw.toInt (check (if patient then WeftWait.inPieces (memory, count, piece) else piece (memory, count)))
        end))
    end

  fun receive patient (Socket fd, count, {peek, oob}) deliver =
    let
      val count = if count < 0 then raise Size else WeftRaw.min (WeftIndex.fromInt count, 0x400000)
      val flags = flag (peek, "MSG_PEEK") + flag (oob, "MSG_OOB")
    in
      WeftC.withMemory count (fn memory =>
        let
          val (sender, got) = addressAndNumber (WeftWait.onSocket (fd, false, patient) (fn more =>
            (_import "weft_sys_receive" blocking : int64 * word64 * int64 * int64 -> int64;)
              (fd, memory, count, flags + more)))
        in
          (deliver (memory, got), sender)
        end)
    end

  fun sendVector patient request = send (Word8VectorSlice.base, WeftC.storeVector) patient request
  fun sendArray patient request = send (Word8ArraySlice.base, WeftC.storeArray) patient request
  fun receiveVector patient request =
    receive patient request (fn filled => WeftC.loadVector filled : Word8Vector.vector)

  fun receiveArray patient (socket, slice, flags) =
    let val (to, start, count) = Word8ArraySlice.base slice
    in
      receive patient (socket, count, flags) (fn (memory, got) =>
        (WeftC.loadArray (to, WeftIndex.fromInt start, memory, got); WeftRaw.toInt got))
    end

  fun attempt transfer request = unlessBlocked (fn () => transfer false request)
  fun connected (socket, slice, flags) = (socket, Address "", slice, flags)

  fun sendVec' request = sendVector true (connected request)
  fun sendVecNB' request = attempt sendVector (connected request)
  fun sendVecTo' request = ignore (sendVector true request)
  fun sendVecToNB' request = isSome (attempt sendVector request)
  fun recvVecFrom' request = receiveVector true request
  fun recvVecFromNB' request = attempt receiveVector request
  fun recvVec' request = #1 (recvVecFrom' request)
  fun recvVecNB' request = Option.map #1 (recvVecFromNB' request)
  fun sendVec (socket, slice) = sendVec' (socket, slice, plainOut)
  fun sendVecNB (socket, slice) = sendVecNB' (socket, slice, plainOut)
  fun sendVecTo (socket, to, slice) = sendVecTo' (socket, to, slice, plainOut)
  fun sendVecToNB (socket, to, slice) = sendVecToNB' (socket, to, slice, plainOut)
  fun recvVec (socket, count) = recvVec' (socket, count, plainIn)
  fun recvVecNB (socket, count) = recvVecNB' (socket, count, plainIn)
  fun recvVecFrom (socket, count) = recvVecFrom' (socket, count, plainIn)
  fun recvVecFromNB (socket, count) = recvVecFromNB' (socket, count, plainIn)

  fun sendArr' request = sendArray true (connected request)
  fun sendArrNB' request = attempt sendArray (connected request)
  fun sendArrTo' request = ignore (sendArray true request)
  fun sendArrToNB' request = isSome (attempt sendArray request)
  fun recvArrFrom' request = receiveArray true request
  fun recvArrFromNB' request = attempt receiveArray request
  fun recvArr' request = #1 (recvArrFrom' request)
  fun recvArrNB' request = Option.map #1 (recvArrFromNB' request)
  fun sendArr (socket, slice) = sendArr' (socket, slice, plainOut)
  fun sendArrNB (socket, slice) = sendArrNB' (socket, slice, plainOut)
  fun sendArrTo (socket, to, slice) = sendArrTo' (socket, to, slice, plainOut)
  fun sendArrToNB (socket, to, slice) = sendArrToNB' (socket, to, slice, plainOut)
  fun recvArr (socket, slice) = recvArr' (socket, slice, plainIn)
  fun recvArrNB (socket, slice) = recvArrNB' (socket, slice, plainIn)
  fun recvArrFrom (socket, slice) = recvArrFrom' (socket, slice, plainIn)
  fun recvArrFromNB (socket, slice) = recvArrFromNB' (socket, slice, plainIn)
end

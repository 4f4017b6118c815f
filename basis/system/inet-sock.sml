signature INET_SOCK =
sig
  type inet
  type 'sock_type sock = (inet, 'sock_type) Socket.sock
  type 'mode stream_sock = 'mode Socket.stream sock
  type dgram_sock = Socket.dgram sock
  type sock_addr = inet Socket.sock_addr
  val inetAF : Socket.AF.addr_family
  val toAddr : NetHostDB.in_addr * int -> sock_addr
  val fromAddr : sock_addr -> NetHostDB.in_addr * int
  val any : int -> sock_addr
  structure UDP :
  sig
    val socket : unit -> dgram_sock
    val socket' : int -> dgram_sock
  end
  structure TCP :
  sig
    val socket : unit -> 'mode stream_sock
    val socket' : int -> 'mode stream_sock
    val getNODELAY : 'mode stream_sock -> bool
    val setNODELAY : 'mode stream_sock * bool -> unit
  end
end

structure INetSock : INET_SOCK =
struct
  open WeftSocketTypes

  datatype inet = Inet
  type 'sock_type sock = (inet, 'sock_type) Socket.sock
  type 'mode stream_sock = 'mode Socket.stream sock
  type dgram_sock = Socket.dgram sock
  type sock_addr = inet Socket.sock_addr

  val inetAF = family "AF_INET"

  fun toAddr (Host host, port) =
    Address (WeftReply.string ((_import "weft_sys_inet_address" : int64 * int64 -> int64;) (host, portNumber port)))

  fun fromAddr address =
    if Socket.familyOfAddr address <> inetAF then WeftError.failWith "EAFNOSUPPORT"
    else let val fields = map WeftReply.number (parts address) in
      (Host (List.nth (fields, 1)), WeftRaw.toInt (List.last fields)) end

  fun any port = toAddr (Host 0, port)

  structure UDP =
  struct
    fun socket' protocol = GenericSock.socket' (inetAF, Socket.SOCK.dgram, protocol)
    fun socket () = socket' 0
  end

  structure TCP =
  struct
    fun socket' protocol = GenericSock.socket' (inetAF, Socket.SOCK.stream, protocol)
    fun socket () = socket' 0
    fun getNODELAY socket = getFlag ("IPPROTO_TCP", "TCP_NODELAY") socket
    fun setNODELAY setting = setFlag ("IPPROTO_TCP", "TCP_NODELAY") setting
  end
end

signature UNIX_SOCK =
sig
  type unix
  type 'sock_type sock = (unix, 'sock_type) Socket.sock
  type 'mode stream_sock = 'mode Socket.stream sock
  type dgram_sock = Socket.dgram sock
  type sock_addr = unix Socket.sock_addr
  val unixAF : Socket.AF.addr_family
  val toAddr : string -> sock_addr
  val fromAddr : sock_addr -> string
  structure Strm :
  sig
    val socket : unit -> 'mode stream_sock
    val socketPair : unit -> 'mode stream_sock * 'mode stream_sock
  end
  structure DGrm :
  sig
    val socket : unit -> dgram_sock
    val socketPair : unit -> dgram_sock * dgram_sock
  end
end

structure UnixSock : UNIX_SOCK =
struct
  open WeftSocketTypes

  datatype unix = Unix
  type 'sock_type sock = (unix, 'sock_type) Socket.sock
  type 'mode stream_sock = 'mode Socket.stream sock
  type dgram_sock = Socket.dgram sock
  type sock_addr = unix Socket.sock_addr

  val unixAF = family "AF_UNIX"

  fun toAddr path =
    Address (WeftReply.string ((_import "weft_sys_unix_address" : string * int64 -> int64;)
      (path, WeftVector.length path)))

  (* A sender that is not bound has no name. *)
  fun fromAddr address = case parts address of [_, path] => path | _ => ""

  structure Strm =
  struct
    fun socket () = GenericSock.socket (unixAF, Socket.SOCK.stream)
    fun socketPair () = GenericSock.socketPair (unixAF, Socket.SOCK.stream)
  end

  structure DGrm =
  struct
    fun socket () = GenericSock.socket (unixAF, Socket.SOCK.dgram)
    fun socketPair () = GenericSock.socketPair (unixAF, Socket.SOCK.dgram)
  end
end

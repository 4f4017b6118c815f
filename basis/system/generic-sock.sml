signature GENERIC_SOCK =
sig
  val socket : Socket.AF.addr_family * Socket.SOCK.sock_type -> ('af, 'sock_type) Socket.sock
  val socketPair :
    Socket.AF.addr_family * Socket.SOCK.sock_type -> ('af, 'sock_type) Socket.sock * ('af, 'sock_type) Socket.sock
  val socket' : Socket.AF.addr_family * Socket.SOCK.sock_type * int -> ('af, 'sock_type) Socket.sock
  val socketPair' :
    Socket.AF.addr_family * Socket.SOCK.sock_type * int -> ('af, 'sock_type) Socket.sock * ('af, 'sock_type) Socket.sock
end

structure GenericSock : GENERIC_SOCK =
struct
  open WeftSocketTypes

  fun socket' (Family family, Kind kind, protocol) =
    Socket (check ((_import "weft_sys_socket" : int64 * int64 * int64 -> int64;)
      (family, kind, WeftIndex.fromInt protocol)))

  fun socketPair' (Family family, Kind kind, protocol) =
    let val ends : int64 array = WeftArray.alloc 2
    in
      require ((_import "weft_sys_socket_pair" : int64 * int64 * int64 * int64 array -> int64;)
                 (family, kind, WeftIndex.fromInt protocol, ends));
      (Socket (WeftArray.sub (ends, 0)), Socket (WeftArray.sub (ends, 1)))
    end

  fun socket (family, kind) = socket' (family, kind, 0)
  fun socketPair (family, kind) = socketPair' (family, kind, 0)
end

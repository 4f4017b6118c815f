structure WeftSocketTypes =
struct
  datatype in_addr = Host of int64
  datatype addr_family = Family of int64
  datatype sock_type = Kind of int64
  datatype ('af, 'sock_type) sock = Socket of int64

  (* The bytes of C's sockaddr. *)
  datatype 'af sock_addr = Address of string

  val check = WeftError.check
  val require = WeftError.require
  val constant = WeftC.constant

  fun family name = Family (constant name)
  fun kind name = Kind (constant name)
  fun parts (Address bytes) =
    WeftReply.strings ((_import "weft_sys_address_parts" : string * int64 -> int64;) (bytes, WeftVector.length bytes))

  fun portNumber port = if port < 0 orelse port > 65535 then WeftError.failWith "EINVAL" else WeftIndex.fromInt port

  fun getOption (level, option) (Socket fd) =
    check ((_import "weft_sys_get_option" : int64 * int64 * int64 -> int64;) (fd, constant level, constant option))

  fun setOption (level, option) (Socket fd, value) =
    require ((_import "weft_sys_set_option" : int64 * int64 * int64 * int64 -> int64;)
      (fd, constant level, constant option, value))

  fun getFlag option socket = getOption option socket <> 0
  fun setFlag option (socket, on) = setOption option (socket, if on then 1 else 0)
end

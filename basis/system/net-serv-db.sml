signature NET_SERV_DB =
sig
  type entry
  val name : entry -> string
  val aliases : entry -> string list
  val port : entry -> int
  val protocol : entry -> string
  val getByName : string * string option -> entry option
  val getByPort : int * string option -> entry option
end

structure NetServDB :> NET_SERV_DB =
struct
  type entry = {name : string, aliases : string list, port : int, protocol : string}

  fun name (entry : entry) = #name entry
  fun aliases (entry : entry) = #aliases entry
  fun port (entry : entry) = #port entry
  fun protocol (entry : entry) = #protocol entry

  fun entry (port :: protocol :: name :: aliases) =
        SOME {name = name, aliases = aliases, port = WeftRaw.toInt (WeftReply.number port), protocol = protocol}
    | entry _ = NONE

  fun withProtocol (NONE, query) = query (0w0 : word64)
    | withProtocol (SOME protocol, query) = WeftFile.withCString protocol query

  fun getByName (name, protocol) =
    withProtocol (protocol, fn protocol => entry (WeftReply.byName name (fn name =>
      (_import "weft_sys_service_by_name" blocking : word64 * word64 -> int64;) (name, protocol))))

  fun getByPort (port, protocol) =
    if port < 0 orelse port > 65535 then NONE
    else
      withProtocol (protocol, fn protocol => entry (WeftReply.await (fn () =>
        (_import "weft_sys_service_by_port" blocking : int64 * word64 -> int64;) (WeftIndex.fromInt port, protocol))))
end

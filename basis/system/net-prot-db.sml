signature NET_PROT_DB =
sig
  type entry
  val name : entry -> string
  val aliases : entry -> string list
  val protocol : entry -> int
  val getByName : string -> entry option
  val getByNumber : int -> entry option
end

structure NetProtDB :> NET_PROT_DB =
struct
  type entry = {name : string, aliases : string list, protocol : int}

  fun name (entry : entry) = #name entry
  fun aliases (entry : entry) = #aliases entry
  fun protocol (entry : entry) = #protocol entry

  fun entry (number :: name :: aliases) =
    SOME {name = name, aliases = aliases, protocol = WeftRaw.toInt (WeftReply.number number)}
    | entry _ = NONE

  fun getByName name = entry (WeftReply.byName name (_import "weft_sys_protocol_by_name" blocking : word64 -> int64;))

  fun getByNumber number =
    if number < 0 orelse number > 65535 then NONE
    else entry (WeftReply.await (fn () =>
      (_import "weft_sys_protocol_by_number" blocking : int64 -> int64;) (WeftIndex.fromInt number)))
end

structure NetHostDB : NET_HOST_DB =
struct
  open WeftSocketTypes

  datatype entry = Entry of {name : string, aliases : string list, addrs : in_addr list}

  fun name (Entry entry) = #name entry
  fun aliases (Entry entry) = #aliases entry
  fun addrs (Entry entry) = #addrs entry
  fun addr entry = hd (addrs entry)
  fun addrType (Entry _) = family "AF_INET"

  fun entry (addresses :: name :: aliases) =
        let
          fun address i = Host (CharVector.foldl (fn (c, n) => 256 * n + WeftIndex.fromInt (ord c)) 0 (substring (addresses, 4 * i, 4)))
        in
          SOME (Entry {name = name, aliases = aliases, addrs = List.tabulate (size addresses div 4, address)})
        end
    | entry _ = NONE

  fun getByName name = entry (WeftReply.byName name (_import "weft_sys_host_by_name" blocking : word64 -> int64;))
  fun getByAddr (Host host) = entry (WeftReply.await (fn () => (_import "weft_sys_host_by_address" blocking : int64 -> int64;) host))
  fun getHostName () = List.nth (WeftReply.strings ((_import "weft_sys_uname" : unit -> int64;) ()), 1)

  fun toString (Host host) =
    String.concatWith "." (map (fn unit => Int64.toString (host div unit mod 256)) [0x1000000, 0x10000, 0x100, 1])

  (* One to four numbers in C's notation; the last fills all the bytes that are left. *)
  fun scan getc source =
    let
      fun digit (base : int64) source =
        case getc source of
          SOME (c, rest) =>
            let val value = WeftIndex.fromInt (if Char.isDigit c then ord c - 48 else if Char.isHexDigit c then ord (Char.toLower c) - 87 else 16)
            in if value < base then SOME (value, rest) else NONE end
        | NONE => NONE
      fun digits base (n, source) =
        case digit base source of
          SOME (d, rest) => digits base (WeftRaw.min (n * base + d, 0x100000000), rest)
        | NONE => (n, source)
      fun after wanted source = case getc source of SOME (c, rest) => if Char.toLower c = wanted then SOME rest else NONE | NONE => NONE
      fun number source =
        case digit 10 source of
          SOME (0, rest) =>
            (case Option.mapPartial (digit 16) (after #"x" rest) of
               SOME first => SOME (digits 16 first)
             | NONE => SOME (digits 8 (0, rest)))
        | first => Option.map (digits 10) first
      fun continue (high, room : int64, (n, rest)) =
        case if room > 256 andalso n < 256 then Option.mapPartial number (after #"." rest) else NONE of
          SOME next => continue (high + n * (room div 256), room div 256, next)
        | NONE => if n < room then SOME (Host (high + n), rest) else NONE
    in
      Option.mapPartial (fn first => continue (0, 0x100000000, first)) (number (StringCvt.skipWS getc source))
    end

  fun fromString text = StringCvt.scanString scan text
end

structure NetProtDB :> NET_PROT_DB =
struct
  type entry = {name : string, aliases : string list, protocol : int}

  fun name (entry : entry) = #name entry
  fun aliases (entry : entry) = #aliases entry
  fun protocol (entry : entry) = #protocol entry

  fun entry (number :: name :: aliases) = SOME {name = name, aliases = aliases, protocol = WeftRaw.toInt (WeftReply.number number)}
    | entry _ = NONE

  fun getByName name = entry (WeftReply.byName name (_import "weft_sys_protocol_by_name" blocking : word64 -> int64;))

  fun getByNumber number =
    if number < 0 orelse number > 65535 then NONE
    else entry (WeftReply.await (fn () => (_import "weft_sys_protocol_by_number" blocking : int64 -> int64;) (WeftIndex.fromInt number)))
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

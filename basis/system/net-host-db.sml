signature NET_HOST_DB =
sig
  eqtype in_addr
  eqtype addr_family
  type entry
  val name : entry -> string
  val aliases : entry -> string list
  val addrType : entry -> addr_family
  val addr : entry -> in_addr
  val addrs : entry -> in_addr list
  val getByName : string -> entry option
  val getByAddr : in_addr -> entry option
  val getHostName : unit -> string
  val toString : in_addr -> string
  val scan : (char, 'a) StringCvt.reader -> (in_addr, 'a) StringCvt.reader
  val fromString : string -> in_addr option
end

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
          fun address i =
            Host (CharVector.foldl (fn (c, n) => 256 * n + WeftIndex.fromInt (ord c)) 0
              (substring (addresses, 4 * i, 4)))
        in
          SOME (Entry {name = name, aliases = aliases, addrs = List.tabulate (size addresses div 4, address)})
        end
    | entry _ = NONE

  fun getByName name = entry (WeftReply.byName name (_import "weft_sys_host_by_name" blocking : word64 -> int64;))
  fun getByAddr (Host host) =
    entry (WeftReply.await (fn () => (_import "weft_sys_host_by_address" blocking : int64 -> int64;) host))
  fun getHostName () = List.nth (WeftReply.strings ((_import "weft_sys_uname" : unit -> int64;) ()), 1)

  fun toString (Host host) =
    String.concatWith "." (map (fn unit => Int64.toString (host div unit mod 256)) [0x1000000, 0x10000, 0x100, 1])

  (* One to four numbers in C's notation; the last fills all the bytes that are left. *)
  fun scan getc source =
    let
      fun digit (base : int64) source =
        case getc source of
          SOME (c, rest) =>
            let
              val value =
                WeftIndex.fromInt (if Char.isDigit c then ord c - 48
                  else if Char.isHexDigit c then ord (Char.toLower c) - 87 else 16)
            in
              if value < base then SOME (value, rest) else NONE
            end
        | NONE => NONE
      fun digits base (n, source) =
        case digit base source of
          SOME (d, rest) => digits base (WeftRaw.min (n * base + d, 0x100000000), rest)
        | NONE => (n, source)
      fun after wanted source =
        case getc source of SOME (c, rest) => if Char.toLower c = wanted then SOME rest else NONE | NONE => NONE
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

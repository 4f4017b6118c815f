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

signature NET_PROT_DB =
sig
  type entry
  val name : entry -> string
  val aliases : entry -> string list
  val protocol : entry -> int
  val getByName : string -> entry option
  val getByNumber : int -> entry option
end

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

signature INT_INF =
sig
  include INTEGER
  val divMod : int * int -> int * int
  val quotRem : int * int -> int * int
  val pow : int * WeftDefault.int -> int
  val log2 : int -> WeftDefault.int
  val orb : int * int -> int
  val xorb : int * int -> int
  val andb : int * int -> int
  val notb : int -> int
  val << : int * WeftDefault.word -> int
  val ~>> : int * WeftDefault.word -> int
end

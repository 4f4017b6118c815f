signature SEQ =
sig
  type 'a seq
  type 'a t = 'a seq

  (* These store their result. *)
  val empty : unit -> 'a seq
  val singleton : 'a -> 'a seq
  val tabulate : int * (int -> 'a) -> 'a seq
  val fromList : 'a list -> 'a seq
  val fromVector : 'a vector -> 'a seq
  val fromArray : 'a array -> 'a seq
  val force : 'a seq -> 'a seq
  val append : 'a seq * 'a seq -> 'a seq
  val flatten : 'a seq seq -> 'a seq
  val flatMap : ('a -> 'b seq) -> 'a seq -> 'b seq
  val partition : ('a -> bool) -> 'a seq -> 'a seq * 'a seq
  val inject : 'a seq * (int * 'a) seq -> 'a seq
  val scan : ('a * 'a -> 'a) -> 'a -> 'a seq -> 'a seq * 'a
  val scanInclusive : ('a * 'a -> 'a) -> 'a -> 'a seq -> 'a seq
  val sort : ('a * 'a -> order) -> 'a seq -> 'a seq
  val merge : ('a * 'a -> order) -> 'a seq * 'a seq -> 'a seq
  val distinct : ('a * 'a -> order) -> 'a seq -> 'a seq
  val groupBy : ('key * 'key -> order) -> ('a -> 'key) -> 'a seq -> ('key * 'a seq) seq

  (* These give views, whose elements are computed whenever they are read. *)
  val range : int * int -> int seq
  val map : ('a -> 'b) -> 'a seq -> 'b seq
  val mapi : (int * 'a -> 'b) -> 'a seq -> 'b seq
  val filter : ('a -> bool) -> 'a seq -> 'a seq
  val mapPartial : ('a -> 'b option) -> 'a seq -> 'b seq
  val zip : 'a seq * 'b seq -> ('a * 'b) seq
  val zipWith : ('a * 'b -> 'c) -> 'a seq * 'b seq -> 'c seq
  val unzip : ('a * 'b) seq -> 'a seq * 'b seq
  val rev : 'a seq -> 'a seq
  val slice : 'a seq * int * int option -> 'a seq
  val take : 'a seq * int -> 'a seq
  val drop : 'a seq * int -> 'a seq

  val length : 'a seq -> int
  val isEmpty : 'a seq -> bool
  val sub : 'a seq * int -> 'a
  val reduce : ('a * 'a -> 'a) -> 'a -> 'a seq -> 'a
  val count : ('a -> bool) -> 'a seq -> int
  val find : ('a -> bool) -> 'a seq -> 'a option
  val exists : ('a -> bool) -> 'a seq -> bool
  val all : ('a -> bool) -> 'a seq -> bool
  val app : ('a -> unit) -> 'a seq -> unit
  val appi : (int * 'a -> unit) -> 'a seq -> unit
  val foldl : ('a * 'b -> 'b) -> 'b -> 'a seq -> 'b
  val toList : 'a seq -> 'a list
  val toVector : 'a seq -> 'a vector
  val toArray : 'a seq -> 'a array
end

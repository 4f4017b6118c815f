type 'a parray = 'a WeftPArray.parray

signature PARRAY =
sig
  (* The first index, the last, and the step. *)
  type range = int * int * int

  val length : 'a parray -> int
  val sub : 'a parray * int -> 'a
  val fromList : 'a list -> 'a parray
  val toList : 'a parray -> 'a list
  val fromVector : 'a vector -> 'a parray
  val toVector : 'a parray -> 'a vector

  val range : range -> int parray
  val tab : int * (int -> 'a) -> 'a parray
  val tabFromToStep : int * int * int * (int -> 'a) -> 'a parray
  val tab2D : range * range * (int * int -> 'a) -> 'a parray parray
  val tab3D : range * range * range * (int * int * int -> 'a) -> 'a parray parray parray
  val tab4D : range * range * range * range * (int * int * int * int -> 'a) -> 'a parray parray parray parray
  val tab5D :
    range * range * range * range * range * (int * int * int * int * int -> 'a)
    -> 'a parray parray parray parray parray

  val map : ('a -> 'b) -> 'a parray -> 'b parray
  val mapSP : ('a -> 'b) * 'a parray parray -> 'b parray parray
  val filter : ('a -> bool) -> 'a parray -> 'a parray
  val concat : 'a parray * 'a parray -> 'a parray
  val flatten : 'a parray parray -> 'a parray
  val reduce : ('a * 'a -> 'a) -> 'a -> 'a parray -> 'a
  val segreduce : ('a * 'a -> 'a) * 'a * 'a parray parray -> 'a parray
  val scan : ('a * 'a -> 'a) -> 'a -> 'a parray -> 'a parray
  val app : ('a -> unit) -> 'a parray -> unit
  val toString : ('a -> string) -> string -> 'a parray -> string
end

structure PArray : PARRAY =
struct
  open Seq
  type range = int * int * int

  val range = WeftPArray.range
  fun map f array = WeftPArray.map (f, array)
  fun mapSP (f, arrays) = map (map f) arrays
  fun filter wanted array = WeftPArray.mapPartial (fn x => if wanted x then SOME x else NONE, array)

  fun tab (n, f) = if n < 0 then raise Size else map f (Seq.range (0, n))
  fun over indices f = map f (range indices)
  fun tabFromToStep (first, last, step, f) = over (first, last, step) f
  fun tab2D (a, b, f) = over a (fn i => over b (fn j => f (i, j)))
  fun tab3D (a, b, c, f) = over a (fn i => tab2D (b, c, fn (j, k) => f (i, j, k)))
  fun tab4D (a, b, c, d, f) = over a (fn i => tab3D (b, c, d, fn (j, k, l) => f (i, j, k, l)))
  fun tab5D (a, b, c, d, e, f) = over a (fn i => tab4D (b, c, d, e, fn (j, k, l, m) => f (i, j, k, l, m)))

  val concat = append
  val reduce = WeftPArray.reduce
  fun segreduce (combine, zero, arrays) = map (reduce combine zero) arrays
  val scan = WeftPArray.scan
  fun app f array = foldl (fn (x, ()) => f x) () array
  fun toString show separator array = "[|" ^ String.concatWith separator (List.map show (toList array)) ^ "|]"
end

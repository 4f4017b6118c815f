(* A slice is one boxed value, so that a race cannot pair one base with another's bounds. *)
functor WeftSliceFn (type 'a base) :>
sig
  type 'a slice

  (* Unchecked. *)
  val make : 'a base * int64 * int64 -> 'a slice
  val window : 'a slice -> 'a base * int64 * int64

  val full : 'a base -> 'a slice
  val slice : 'a base * int * int option -> 'a slice
  val subslice : 'a slice * int * int option -> 'a slice
  val base : 'a slice -> 'a base * int * int
  val sub : 'a slice * int -> 'a
  val isEmpty : 'a slice -> bool
  val getItem : 'a slice -> ('a * 'a slice) option
end =
struct
  open WeftIndex

  datatype 'a slice = Slice of 'a base * index * index

  val length = _prim "length" : 'a base -> index;
  val at = _prim "sub" : 'a base * index -> 'a;

  val make = Slice
  fun window (Slice (base, start, count)) = (base, start, count)

  fun full base = Slice (base, 0, length base)

  fun slice (base, start, count) =
    let val (start, count) = range (length base, start, count)
    in Slice (base, start, count) end

  fun subslice (Slice (base, origin, length), start, count) =
    let val (start, count) = range (length, start, count)
    in Slice (base, origin + start, count) end

  fun base (Slice (base, start, count)) = (base, toInt start, toInt count)

  fun sub (Slice (base, start, count), i) =
    let val i = fromInt i
    in if below (i, count) then at (base, start + i) else raise Subscript end

  fun isEmpty (Slice (_, _, count)) = count = 0

  fun getItem (Slice (base, start, count)) =
    if count = 0 then NONE else SOME (at (base, start), Slice (base, start + 1, count - 1))
end

structure WeftVectorSlice = WeftSliceFn (type 'a base = 'a vector)
structure WeftArraySlice = WeftSliceFn (type 'a base = 'a array)

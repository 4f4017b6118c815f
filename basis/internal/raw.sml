(* Unchecked access to sequences, indexed by int64 so that system code is the same at every default int. *)
structure WeftRaw =
struct
  fun fromInt (n : int) = (_prim "convertChecked" : int -> int64;) n
  fun toInt (n : int64) = (_prim "convertChecked" : int64 -> int;) n
  fun toWord (n : int64) = (_prim "convert" : int64 -> word64;) n
  fun fromWord (w : word64) = (_prim "convert" : word64 -> int64;) w
  fun min (a : int64, b) = if a < b then a else b
  fun max (a : int64, b) = if a < b then b else a

  (* For indices, which cannot overflow. *)
  fun plus (a, b) = (_prim "wrapAdd" : int64 * int64 -> int64;) (a, b)

  fun alloc n : 'a array = (_prim "alloc" : int64 -> 'a array;) n
  fun capacity (a : 'a array) = (_prim "length" : 'a array -> int64;) a
  fun get (a : 'a array, i) = (_prim "sub" : 'a array * int64 -> 'a;) (a, i)
  fun set (a : 'a array, i, x) = (_prim "update" : 'a array * int64 * 'a -> unit;) (a, i, x)
  fun freeze (a : 'a array) = (_prim "freeze" : 'a array -> 'a vector;) a
  fun length (v : 'a vector) = (_prim "length" : 'a vector -> int64;) v
  fun sub (v : 'a vector, i) = (_prim "sub" : 'a vector * int64 -> 'a;) (v, i)
  fun cast (x : 'a) : 'b = (_prim "cast" : 'a -> 'b;) x

  fun copy (to : 'a array, at, from, start, count) =
    (_prim "copy" : 'a array * int64 * 'a vector * int64 * int64 -> unit;) (to, at, from, start, count)

  fun move (to : 'a array, at, from, start, count) =
    (_prim "copy" : 'a array * int64 * 'a array * int64 * int64 -> unit;) (to, at, from, start, count)

  fun empty () = freeze (alloc 0)

  fun extract (v, start, count) =
    if count = length v then v
    else let val a = alloc count in copy (a, 0, v, start, count); freeze a end
end

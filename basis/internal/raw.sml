(* Small conversions for system code, which counts in int64 whatever the default int is. *)
structure WeftRaw =
struct
  fun toInt (n : int64) = (_prim "convertChecked" : int64 -> int;) n
  fun toWord (n : int64) = (_prim "convert" : int64 -> word64;) n
  fun fromWord (w : word64) = (_prim "convert" : word64 -> int64;) w
  fun min (a : int64, b) = (_prim "choose" : bool * int64 * int64 -> int64;) (a < b, a, b)
  fun max (a : int64, b) = (_prim "choose" : bool * int64 * int64 -> int64;) (a < b, b, a)
  fun cast (x : 'a) : 'b = (_prim "cast" : 'a -> 'b;) x
  (* Keeps the slow path that follows out of line, so that the fast one beside it can be inlined. *)
  val cold = _prim "cold" : unit -> unit;
  fun empty () = WeftArray.freeze (WeftArray.alloc 0)
end

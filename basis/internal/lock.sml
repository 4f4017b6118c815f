(* The one lock of the Basis. It does nothing in a program that runs on a single worker. *)
structure WeftLock =
struct
  type t = int64 ref

  (* Set before the user's code starts, by whatever can run it on a second worker. *)
  val needed = ref false

  fun new () : t = ref 0

  fun swap (lock : t, old, new) = (_prim "refCas" : int64 ref * int64 * int64 -> int64;) (lock, old, new) = old

  fun acquire lock =
    if not (!needed) orelse swap (lock, 0, 1) then ()
    else ((_import "weft_yield" collects : unit -> unit;) (); acquire lock)

  (* A swap rather than a store, for its ordering. *)
  fun release lock = if !needed then (swap (lock, 1, 0); ()) else ()

  fun holding lock action =
    let
      val () = acquire lock
      val result = action () handle e => (release lock; raise e)
    in
      release lock; result
    end
end

structure WeftMLtonRandom =
struct
  (* The sequence is MLton's, since programs' output may depend on it: its own compiler orders hash tables by it. *)
  val state : word32 ref = ref 0w13

  fun next () = (state := 0w1664525 * !state + 0w1013904223; !state)
  fun srand (seed : word) = state := (_prim "convert" : word -> word32;) seed
  fun rand () = (_prim "convert" : word32 -> word;) (next ())

  (* The low bits have short periods. *)
  fun alphaNumChar () =
    String.sub ("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789",
                (_prim "convert" : word32 -> int;) (next () div 0wx10000 mod 0w62))

  fun alphaNumString n = CharVector.tabulate (n, fn _ => alphaNumChar ())

  fun seed () =
    WeftC.withMemory 8 (fn memory =>
      if WeftC.wait (fn () => (_import "weft_sys_random" blocking : word64 * int64 -> int64;) (memory, 8)) = 8 then
        SOME ((_prim "convert" : int64 -> word;) (WeftC.loadNumber (memory, 0)))
      else NONE)

  val useed = seed
end

structure WeftMLtonRandom =
struct
  val state : word64 ref = ref 0w0

  fun srand (seed : word) = state := (_prim "convert" : word -> word64;) seed

  (* SplitMix64. *)
  fun rand () =
    let
      fun mix (z, shift) = Word64.xorb (z, Word64.>> (z, shift))
      val () = state := !state + 0wx9E3779B97F4A7C15
    in
      (_prim "convert" : word64 -> word;)
        (mix (mix (mix (!state, 0w30) * 0wxBF58476D1CE4E5B9, 0w27) * 0wx94D049BB133111EB, 0w31))
    end

  fun alphaNumChar () =
    String.sub ("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", (_prim "convert" : word -> int;)
      (rand () mod 0w62))

  fun alphaNumString n = CharVector.tabulate (n, fn _ => alphaNumChar ())

  fun seed () =
    WeftC.withMemory 8 (fn memory =>
      if WeftC.wait (fn () => (_import "weft_sys_random" blocking : word64 * int64 -> int64;) (memory, 8)) = 8 then
        SOME ((_prim "convert" : int64 -> word;) (WeftC.loadNumber (memory, 0)))
      else NONE)

  val useed = seed
end

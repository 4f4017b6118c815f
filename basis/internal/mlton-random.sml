structure WeftMLtonRandom =
struct
  (* The sequence is MLton's, since programs' output may depend on it: its own compiler orders hash tables by it. *)
  val state : word ref = ref 0w13

  (* Each number gives several characters, as its digits in base 62. *)
  val digits : word ref = ref 0w0
  val digitsLeft = ref 0

  fun rand () = (state := 0w1664525 * !state + 0w1013904223; !state)
  fun srand seed = state := seed

  fun alphaNumChar () =
    let
      val () = if !digitsLeft > 0 then () else (digits := rand (); digitsLeft := Word.wordSize div 6)
      val digit = Word.toInt (!digits mod 0w62)
    in
      digits := !digits div 0w62;
      digitsLeft := !digitsLeft - 1;
      String.sub ("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz", digit)
    end

  fun alphaNumString n = CharVector.tabulate (n, fn _ => alphaNumChar ())

  fun seed () =
    WeftC.withMemory 8 (fn memory =>
      if WeftC.wait (fn () => (_import "weft_sys_random" blocking : word64 * int64 -> int64;) (memory, 8)) = 8 then
        SOME ((_prim "convert" : int64 -> word;) (WeftC.loadNumber (memory, 0)))
      else NONE)

  val useed = seed
end

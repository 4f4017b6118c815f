(* Short-lived lists and the Basis's higher-order functions. *)
val rounds = 32000

fun pipeline seed =
  let
    val numbers = List.tabulate (1000, fn i => (i * 7919 + seed) mod 1009)
    val odd = List.filter (fn n => n mod 2 = 1) (map (fn n => n * 3 + 1) numbers)
    val pairs = ListPair.zip (odd, rev numbers @ odd)
  in
    foldl (fn ((a, b), sum) => (sum + a * b) mod 1000003) 0 pairs
  end

fun total (0, sum) = sum
  | total (round, sum) = total (round - 1, (sum * 31 + pipeline round) mod 1000003)

val () = print (Int.toString (total (rounds, 0)) ^ "\n")

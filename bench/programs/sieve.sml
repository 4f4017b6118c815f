(* Loops over arrays, with range and overflow checks. *)
val rounds = 240

fun primesBelow limit =
  let
    val composite = Array.array (limit, false)
    fun strike (i, step) = if i < limit then (Array.update (composite, i, true); strike (i + step, step)) else ()
    fun sift p =
      if p * p >= limit then ()
      else (if Array.sub (composite, p) then () else strike (p * p, p); sift (p + 1))
  in
    sift 2;
    Array.foldl (fn (struck, count) => if struck then count else count + 1) ~2 composite
  end

fun total (0, sum) = sum
  | total (round, sum) = total (round - 1, sum + primesBelow (1000000 + 1000 * round))

val () = print (Int.toString (total (rounds, 0)) ^ "\n")

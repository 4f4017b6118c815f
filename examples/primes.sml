(* Counts primes on every core. A fork that nobody steals is cheap, so the recursion needs no cutoff. *)
fun isPrime n =
  let fun noFactorFrom d = d * d > n orelse (n mod d <> 0 andalso noFactorFrom (d + 1))
  in n >= 2 andalso noFactorFrom 2 end

fun count (low, high) =
  if high - low = 1 then (if isPrime low then 1 else 0)
  else
    let
      val middle = (low + high) div 2
      val (left, right) = ForkJoin.par (fn () => count (low, middle), fn () => count (middle, high))
    in
      left + right
    end

val () = print (Int.toString (count (0, 1000000)) ^ " primes below a million\n")

(* Differentiates and simplifies a large formula, forking at every node. *)
val rounds = 9

datatype formula = Number of int | X | Sum of formula * formula | Product of formula * formula

val modulus = 32749

fun onBoth f (a, b) = ForkJoin.par (fn () => f a, fn () => f b)

fun generate (0, seed) = if seed mod 3 = 0 then X else Number (seed mod 5)
  | generate (depth, seed) =
      (if seed mod 4 = 0 then Product else Sum)
        (onBoth generate ((depth - 1, (seed * 75 + 74) mod 65537), (depth - 1, (seed * 171 + 11) mod 65537)))

fun derive (Number _) = Number 0
  | derive X = Number 1
  | derive (Sum parts) = Sum (onBoth derive parts)
  | derive (Product (a, b)) =
      let val (a', b') = onBoth derive (a, b) in Sum (Product (a', b), Product (a, b')) end

fun simplify (Sum parts) =
      (case onBoth simplify parts of
         (Number a, Number b) => Number ((a + b) mod modulus)
       | (Number 0, b) => b
       | (a, Number 0) => a
       | parts => Sum parts)
  | simplify (Product parts) =
      (case onBoth simplify parts of
         (Number a, Number b) => Number (a * b mod modulus)
       | (Number 0, _) => Number 0
       | (_, Number 0) => Number 0
       | (Number 1, b) => b
       | (a, Number 1) => a
       | parts => Product parts)
  | simplify leaf = leaf

fun evaluate _ (Number n) = n
  | evaluate x X = x
  | evaluate x (Sum parts) = op + (onBoth (evaluate x) parts) mod modulus
  | evaluate x (Product parts) = op * (onBoth (evaluate x) parts) mod modulus

fun slope seed = evaluate 3 (simplify (derive (generate (18, seed))))

val () = print (String.concatWith " " (List.tabulate (rounds, Int.toString o slope)) ^ "\n")

(* Arithmetic rounds in the mode of its moment, even if its operands are constants, were used before
   the mode changed, or give a result that is needed only afterwards. *)
open IEEEReal
fun say words = print (String.concatWith " " words ^ "\n")
fun bits x = Word64.toString (MLton.Real64.castToWord x)
fun bits32 x = Word32.toString (MLton.Real32.castToWord x)

fun bounds show compute =
  let
    val low = (setRoundingMode TO_NEGINF; compute ())
    val high = (setRoundingMode TO_POSINF; compute ())
  in
    setRoundingMode TO_NEAREST; say [show low, show high]
  end

val one = real (1 + length (CommandLine.arguments ()))

val () = bounds bits (fn () => 1.0 / 10.0)
val () = bounds bits (fn () => one / 10.0)
val () = bounds bits (fn () => ~1.0 / 10.0)
val () = bounds bits (fn () => one + 1E~30)
val () = bounds bits (fn () => one - one)
val () = bounds bits (fn () => 0.1 * 0.1)
val () = bounds bits (fn () => Math.sqrt 2.0)
val () = bounds bits (fn () => real 9007199254740993)
val () = bounds bits (fn () => Real.*+ (0.1, 0.1, one))
val () = bounds bits (fn () => valOf (Real.fromDecimal (Real.toDecimal 0.1)))
val () = bounds bits32 (fn () => 1.0 / 10.0)
val () = bounds bits32 (fn () => 1.0 + 1E~30)
val () = bounds bits32 (fn () => 1.0 - 1E~30)
val () = bounds bits32 (fn () => 0.1 * 0.1)
val () = bounds bits32 (fn () => Real32.Math.sqrt 2.0)
val () = bounds bits32 (fn () => Real32.fromInt 16777217)

(* The quotient does not depend on the loop, but must stay in it. *)
val () = say (map (fn mode => bits (setRoundingMode mode; one / 3.0)) [TO_POSINF, TO_ZERO, TO_NEAREST])

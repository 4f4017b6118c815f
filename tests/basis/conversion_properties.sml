val radixes = [StringCvt.BIN, StringCvt.OCT, StringCvt.DEC, StringCvt.HEX]
fun word () = Word64.~>> (randomWord (), Word.fromInt (below 64))
fun int () = Int64.fromLarge (Word64.toLargeIntX (word ()))
fun finite () =
  let val x = Real.fromManExp {man = Real.fromLargeInt (Int64.toLarge (int ())), exp = oneOf [below 2000 - 1100, ~ (below 90)]}
  in if Real.isFinite x then x else finite () end
fun roundTrip (fmt, scan) x = let val radix = oneOf radixes in StringCvt.scanString (scan radix) (fmt radix x) = SOME x end

val () = property ("ints read back", 2000) (roundTrip (Int64.fmt, Int64.scan) o int)
val () = property ("words read back", 2000) (roundTrip (Word64.fmt, Word64.scan) o word)
val () =
  property ("ints print as large ones do", 2000) (fn () =>
    let val (n, radix) = (int (), oneOf radixes) in Int64.fmt radix n = IntInf.fmt radix (Int64.toLarge n) end)
val () =
  property ("scanning overflows just past the range", 2000) (fn () =>
    let val n = oneOf [1, ~1] * oneOf [2147483648, Int64.toLarge (int ())] + IntInf.fromInt (below 5 - 2)
    in
      Option.map Int32.toLarge (Int32.fromString (IntInf.toString n)) = SOME n
      handle Overflow => n < ~2147483648 orelse n > 2147483647
    end)
val () =
  property ("reals read back", 2000) (fn () =>
    let val x = finite ()
    in Real.== (valOf (Real.fromString (Real.fmt (oneOf [StringCvt.EXACT, StringCvt.SCI (SOME 16), StringCvt.GEN (SOME 17)]) x)), x) end)

(* The magnitude of `x` times ten to the `power`, rounded to even in exact arithmetic. *)
fun scaled (x, power) =
  let
    val {man, exp} = Real.toManExp (abs x)
    fun factors (twos, tens) = IntInf.pow (2, Int.max (twos, 0)) * IntInf.pow (10, Int.max (tens, 0))
    val above = Real.toLargeInt IEEEReal.TO_ZERO (Real.fromManExp {man = man, exp = 53}) * factors (exp - 53, power)
    val under = factors (53 - exp, ~power)
    val (q, r) = IntInf.divMod (above, under)
  in
    if 2 * r + q mod 2 > under then q + 1 else q
  end
val digitsOf = valOf o IntInf.fromString o String.translate (fn c => if Char.isDigit c then str c else "")
val () =
  property ("fixed point is correctly rounded", 2000) (fn () =>
    let val (x, n) = (finite (), below 25) in digitsOf (Real.fmt (StringCvt.FIX (SOME n)) x) = scaled (x, n) end)
val () =
  property ("scientific notation is correctly rounded", 2000) (fn () =>
    let val (x, n) = (finite (), below 25)
    in
      case String.fields (fn c => c = #"E") (Real.fmt (StringCvt.SCI (SOME n)) x) of
        [digits, exp] =>
          digitsOf digits = scaled (x, n - valOf (Int.fromString exp))
          andalso (Real.== (x, 0.0) orelse size (IntInf.toString (digitsOf digits)) = n + 1)
      | _ => false
    end)

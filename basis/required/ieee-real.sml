structure IEEEReal : IEEE_REAL =
struct
  open WeftRounding

  exception Unordered

  datatype real_order = LESS | EQUAL | GREATER | UNORDERED
  datatype float_class = NAN | INF | ZERO | NORMAL | SUBNORMAL

  type decimal_approx = {class : float_class, sign : bool, digits : int list, exp : int}

  fun toString ({class, sign, digits, exp} : decimal_approx) =
    let
      val exponent = if exp = 0 then [] else ["E", Int.toString exp]
      val magnitude =
        case class of
          ZERO => ["0.0"]
        | INF => ["inf"]
        | NAN => ["nan"]
        | _ => "0." :: map Int.toString digits @ exponent
    in
      concat (if sign then "~" :: magnitude else magnitude)
    end

  fun withoutDigits (class, sign) = {class = class, sign = sign, digits = [], exp = 0}

  fun dropZeros (0 :: digits) = dropZeros digits
    | dropZeros digits = digits

  fun fromNumeral (sign, text) =
    let
      fun digitsOf chars =
        getOpt
          (WeftNumeral.foldDigits (0w10, fn (c, _, digits) => ord c - 48 :: digits, [])
             List.getItem chars,
           ([], chars))
      val (whole, rest) = digitsOf (explode text)
      val (fraction, rest) = case rest of #"." :: rest => digitsOf rest | _ => ([], rest)
      val significant = dropZeros (rev (fraction @ whole))
      fun exponent [] = 0
        | exponent (_ :: chars) = valOf (Int.fromString (implode chars))
    in
      if null significant then withoutDigits (ZERO, sign)
      else
        {class = NORMAL, sign = sign, digits = rev (dropZeros (rev significant)),
         exp = length significant - length fraction + exponent rest}
        handle Overflow => withoutDigits (if List.nth (rest, 1) = #"-" then ZERO else INF, sign)
    end

  fun scan getc stream =
    case WeftRealLexer.scan getc stream of
      SOME ((sign, WeftRealLexer.Infinity), rest) => SOME (withoutDigits (INF, sign), rest)
    | SOME ((sign, WeftRealLexer.NotANumber), rest) => SOME (withoutDigits (NAN, sign), rest)
    | SOME ((sign, WeftRealLexer.Finite text), rest) => SOME (fromNumeral (sign, text), rest)
    | NONE => NONE

  fun fromString text = StringCvt.scanString scan text
end

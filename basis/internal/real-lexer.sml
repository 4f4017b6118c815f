(* The syntax of reals, for `Real.scan` and `IEEEReal.scan`. *)
structure WeftRealLexer =
struct
  (* A finite numeral has no sign, and is spelled as in C: digits, a point, `e`, `-`. *)
  datatype magnitude = Infinity | NotANumber | Finite of string

  (* Gives whether the number is negative, and its magnitude. *)
  fun scan getc stream =
    let
      (* These add what they read to a reversed list. *)
      fun digits (chars, stream) =
        WeftNumeral.foldDigits (0w10, fn (c, _, chars) => c :: chars, chars) getc stream

      fun fraction (chars, stream) =
        case getc stream of
          SOME (#".", rest) => digits (#"." :: chars, rest)
        | _ => NONE

      fun exponent (chars, stream) =
        case WeftKeyword.scan "e" getc stream of
          SOME rest =>
            let val (negative, rest) = WeftNumeral.scanSign getc rest
            in digits (if negative then #"-" :: #"e" :: chars else #"e" :: chars, rest) end
        | NONE => NONE

      val (negative, stream) = WeftNumeral.scanSign getc (StringCvt.skipWS getc stream)

      fun finite mantissa =
        let val (chars, rest) = getOpt (exponent mantissa, mantissa)
        in SOME ((negative, Finite (WeftVector.fromRevList chars)), rest) end

      fun named () =
        case (WeftKeyword.scan "inf" getc stream, WeftKeyword.scan "nan" getc stream) of
          (SOME rest, _) =>
            SOME ((negative, Infinity), getOpt (WeftKeyword.scan "inity" getc rest, rest))
        | (_, SOME rest) => SOME ((negative, NotANumber), rest)
        | _ => NONE
    in
      case digits ([], stream) of
        SOME whole => finite (getOpt (fraction whole, whole))
      | NONE => case fraction ([], stream) of SOME mantissa => finite mantissa | NONE => named ()
    end
end

(* Reals as text. A single is passed as the double that equals it, with a flag. *)
structure WeftRealText =
struct
  local
    val scientific = _import "weft_real_scientific" collects : real64 * int64 -> string;
    val fixed = _import "weft_real_fixed" collects : real64 * int64 -> string;
    val general = _import "weft_real_general" collects : real64 * int64 -> string;
    val exact = _import "weft_real_exact" collects : real64 * bool -> string;

    fun withDigits (format, default, least) digits =
      let
        val n = case digits of NONE => default | SOME n => WeftIndex.fromInt n
        val n = if n < least then raise Size else n
      in
        fn x => format (x, n)
      end

    (* Both forms print every digit asked for. *)
    fun padded format (x, n) = format (x, WeftIndex.checkLength n)
  in
    fun format (StringCvt.SCI digits, _) = withDigits (padded scientific, 6, 0) digits
      | format (StringCvt.FIX digits, _) = withDigits (padded fixed, 6, 0) digits
      | format (StringCvt.GEN digits, _) = withDigits (general, 12, 1) digits
      | format (StringCvt.EXACT, single) = fn x => exact (x, single)

    fun toString x = general (x, 12)

    (* Rounds in the current mode. *)
    fun value (single, (negative, magnitude)) =
      let
        val fromBits = _prim "bitcast" : word64 -> real64;
        fun signed x = if negative then ~x else x
      in
        case magnitude of
          WeftRealLexer.Infinity => signed (fromBits 0wx7FF0000000000000)
        | WeftRealLexer.NotANumber => signed (fromBits 0wx7FF8000000000000)
        | WeftRealLexer.Finite text =>
            (_import "weft_real_parse" : string * int64 * bool * bool -> real64;)
              (text, WeftVector.length text, negative, single)
      end

    fun fromDecimal (single, {class, sign, digits, exp} : IEEEReal.decimal_approx) =
      let
        (* C's own functions, because a use of `setRoundingMode` slows all real arithmetic. *)
        val setMode = ignore o (_import "fesetround" : int32 -> int32;)
        val toNearest = 0
        fun nearest magnitude =
          let val mode = (_import "fegetround" : unit -> int32;) ()
          in setMode toNearest; SOME (value (single, (sign, magnitude))) before setMode mode end
        fun numeral () =
          let val e = WeftIndex.fromInt exp
          in
            concat
              ["0.", implode (map (fn d => chr (48 + d)) digits), "0e", if e < 0 then "-" else "",
               WeftDigits.inDecimal (false, WeftDigits.magnitude e)]
          end
      in
        if List.exists (fn d => d < 0 orelse d > 9) digits then NONE
        else
          case class of
            IEEEReal.NAN => nearest WeftRealLexer.NotANumber
          | IEEEReal.INF => nearest WeftRealLexer.Infinity
          | IEEEReal.ZERO => nearest (WeftRealLexer.Finite "0")
          | _ => nearest (WeftRealLexer.Finite (numeral ()))
      end
  end
end

(* What the `fmt` and `scan` of every int and word type share. *)
structure WeftNumeral =
struct
  local
    val code = _prim "convert" : char -> word64;
  in
    fun base StringCvt.BIN : word64 = 0w2
      | base StringCvt.OCT = 0w8
      | base StringCvt.DEC = 0w10
      | base StringCvt.HEX = 0w16

    fun format (StringCvt.BIN, negative, n) = WeftDigits.inPowerOfTwo (0w1, negative, n)
      | format (StringCvt.OCT, negative, n) = WeftDigits.inPowerOfTwo (0w3, negative, n)
      | format (StringCvt.DEC, negative, n) = WeftDigits.inDecimal (negative, n)
      | format (StringCvt.HEX, negative, n) = WeftDigits.inPowerOfTwo (0w4, negative, n)

    (* 16 for a character that is a digit in no radix. *)
    fun digitValue c =
      let val c = code c
      in
        if c - 0w48 < 0w10 then c - 0w48
        else if c - 0w65 < 0w6 then c - 0w55
        else if c - 0w97 < 0w6 then c - 0w87
        else 0w16
      end

    (* Folds `f` over the digits at the front of a stream; NONE if there are none. *)
    fun foldDigits (base, f, init) getc stream =
      let
        fun loop (acc, any, stream) =
          let fun stop () = if any then SOME (acc, stream) else NONE
          in
            case getc stream of
              NONE => stop ()
            | SOME (c, rest) =>
                let val digit = digitValue c
                in if digit < base then loop (f (c, digit, acc), true, rest) else stop () end
          end
      in
        loop (init, false, stream)
      end

    fun scanWord64 base getc stream =
      let
        val greatest : word64 = 0wxFFFFFFFFFFFFFFFF
        fun step (_, digit, n) =
          if n <= greatest div 0w16 orelse n <= (greatest - digit) div base then n * base + digit
          else raise Overflow
      in
        foldDigits (base, step, 0w0) getc stream
      end

    (* Whether a sign says that the number is negative, and what follows the sign. *)
    fun scanSign getc stream =
      case getc stream of
        SOME (#"~", rest) => (true, rest)
      | SOME (#"-", rest) => (true, rest)
      | SOME (#"+", rest) => (false, rest)
      | _ => (false, stream)

    (* Skips 0x in hexadecimal and, for a word, 0wx there and 0w elsewhere, if a digit follows. *)
    fun skipPrefix (base, isWord) getc stream =
      let
        fun ifDigit rest =
          case getc rest of
            SOME (c, _) => if digitValue c < base then rest else stream
          | NONE => stream
        fun afterX rest =
          case getc rest of
            SOME (c, rest) => if c = #"x" orelse c = #"X" then ifDigit rest else stream
          | NONE => stream
        fun afterZero rest =
          case (isWord, getc rest) of
            (true, SOME (#"w", rest)) => if base = 0w16 then afterX rest else ifDigit rest
          | _ => if base = 0w16 then afterX rest else stream
      in
        if isWord orelse base = 0w16 then
          case getc stream of
            SOME (#"0", rest) => afterZero rest
          | _ => stream
        else stream
      end

    (* The sign of an int, and the stream at its first digit. *)
    fun scanIntStart base getc stream =
      let val (negative, stream) = scanSign getc (StringCvt.skipWS getc stream)
      in (negative, skipPrefix (base, false) getc stream) end

    fun scanInt64 radix getc stream =
      let
        val base = base radix
        val (negative, stream) = scanIntStart base getc stream
        fun signed n =
          if not negative then (_prim "convertChecked" : word64 -> int64;) n
          else if n <= 0wx8000000000000000 then (_prim "convert" : word64 -> int64;) (0w0 - n)
          else raise Overflow
      in
        case scanWord64 base getc stream of
          SOME (n, rest) => SOME (signed n, rest)
        | NONE => NONE
      end

    fun formatIntInf (radix, n) =
      if (_prim "isSmall" : intinf -> bool;) n then
        let val n = (_prim "fromSmall" : intinf -> int64;) n
        in format (radix, n < 0, WeftDigits.magnitude n) end
      else (_import "weft_int_format" collects : intinf * word64 -> string;) (n, base radix)

    (* Gathers digits into groups that are small integers, and joins those in pairs, round by round. *)
    fun scanIntInf radix getc stream =
      let
        val base = base radix
        val (negative, stream) = scanIntStart base getc stream
        val large = _prim "convert" : word64 -> intinf;
        fun isFull scale = scale >= (0wx400000000000000 : word64)
        fun fullScale scale = if isFull scale then scale else fullScale (scale * base)
        fun step (_, digit, (groups, value, scale)) =
          if isFull scale then (large value :: groups, digit, base) else (groups, value * base + digit, scale * base)
        fun pairs (low :: high :: rest, scale : intinf) = low + high * scale :: pairs (rest, scale)
          | pairs (rest, _) = rest
        fun join (groups, scale) =
          case pairs (groups, scale) of [n] => n | groups => join (groups, scale * scale)
        fun magnitude ([], value, _) = large value
          | magnitude (groups, value, scale) = join (groups, large (fullScale base)) * large scale + large value
      in
        case foldDigits (base, step, ([], 0w0, 0w1)) getc stream of
          SOME (read, rest) => let val n = magnitude read in SOME (if negative then ~ n else n, rest) end
        | NONE => NONE
      end
  end
end

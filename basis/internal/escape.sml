(* SML's and C's escape sequences, for character codes of any width. *)
structure WeftEscape =
struct
  type code = word64

  datatype language = Sml | C

  local
    val toChar = _prim "convert" : code -> char;
    val toCode = _prim "convert" : char -> code;
    val op ^ = WeftVector.append

    fun numeric (prefix, radix, width, code) =
      prefix ^ StringCvt.padLeft #"0" width (WeftNumeral.format (radix, false, code))

    fun backslashed c = WeftVector.fromList [#"\\", c]

    (* The letters of the escapes for codes 7 to 13. *)
    val controlLetters = "abtnvfr"

    fun controlCode letter =
      let val i = WeftString.findByte (controlLetters, 0, 7, letter)
      in if i < 7 then SOME (0w7 + (_prim "convert" : int64 -> code;) i) else NONE end

    fun isPrint (code : code) = code - 0w32 < 0w95

    (* Whether a backslash before `c` gives `c` itself. *)
    fun isQuoted (language, c) =
      c = #"\\" orelse c = #"\"" orelse language = C andalso (c = #"?" orelse c = #"'")

    (* From `least` to `most` digits. The value saturates above every character's code. *)
    fun scanDigits (base, least : int64, most) getc stream =
      let
        fun loop (count, value : code, stream) =
          let fun stop () = if count >= least then SOME (value, stream) else NONE
          in
            case if count < most then getc stream else NONE of
              SOME (c, rest) =>
                if WeftNumeral.digitValue c >= base then stop ()
                else if value > 0wxFFFFFFFF then loop (count + 1, value, rest)
                else loop (count + 1, value * base + WeftNumeral.digitValue c, rest)
            | NONE => stop ()
          end
      in
        loop (0, 0w0, stream)
      end

    fun scanControl getc stream =
      case getc stream of
        SOME (c, rest) => if toCode c - 0w64 < 0w32 then SOME (toCode c - 0w64, rest) else NONE
      | NONE => NONE

    (* What follows a backslash. *)
    fun scanEscape language getc stream =
      case getc stream of
        NONE => NONE
      | SOME (c, rest) =>
          case (controlCode c, c, language) of
            (SOME code, _, _) => SOME (code, rest)
          | (_, #"^", _) => scanControl getc rest
          | (_, #"u", _) => scanDigits (0w16, 4, 4) getc rest
          | (_, #"U", _) => scanDigits (0w16, 8, 8) getc rest
          | (_, #"x", C) => scanDigits (0w16, 1, 0x7FFFFFFFFFFFFFFF) getc rest
          | _ =>
              if isQuoted (language, c) then SOME (toCode c, rest)
              else if language = C then scanDigits (0w8, 1, 3) getc stream
              else scanDigits (0w10, 3, 3) getc stream

    (* What follows one of SML's \ ... \ gaps at the front of a stream. *)
    fun scanGap getc stream =
      case getc stream of
        SOME (#"\\", rest) =>
          (case (getc rest, getc (StringCvt.skipWS getc rest)) of
             (SOME (first, _), SOME (#"\\", rest)) => if first = #"\\" then NONE else SOME rest
           | _ => NONE)
      | _ => NONE

    fun skipGaps C _ stream = stream
      | skipGaps Sml getc stream =
          case scanGap getc stream of
            SOME rest => skipGaps Sml getc rest
          | NONE => stream

    (* One character and the gaps after it. *)
    fun scanOne (language, greatest) getc stream =
      let
        val scanned =
          case getc stream of
            SOME (#"\\", rest) => scanEscape language getc rest
          | SOME (c, rest) =>
              if isPrint (toCode c) andalso c <> #"\"" then SOME (toCode c, rest) else NONE
          | NONE => NONE
      in
        case scanned of
          SOME (code, rest) =>
            if code <= greatest then SOME (code, skipGaps language getc rest) else NONE
        | NONE => NONE
      end
  in
    fun toString language code =
      if isPrint code then
        if isQuoted (language, toChar code) then backslashed (toChar code)
        else WeftVector.singleton (toChar code)
      else if code - 0w7 < 0w7 then
        backslashed
          (WeftVector.sub (controlLetters, (_prim "convert" : code -> int64;) (code - 0w7)))
      else if code > 0wxFFFF then numeric ("\\U", StringCvt.HEX, 8, code)
      else if code > 0wxFF then numeric ("\\u", StringCvt.HEX, 4, code)
      else if language = C then numeric ("\\", StringCvt.OCT, 3, code)
      else if code < 0w32 then WeftVector.fromList [#"\\", #"^", toChar (code + 0w64)]
      else numeric ("\\", StringCvt.DEC, 3, code)

    (* `greatest` is the last code of the character set. *)
    fun scanChar (language, greatest) getc stream =
      scanOne (language, greatest) getc (skipGaps language getc stream)

    (* Fails only if the stream has characters, and neither one of them nor a gap can be read. *)
    fun scanString (language, greatest, fromCode) getc stream =
      let
        fun startsWell () =
          case (getc stream, scanGap getc stream) of
            (NONE, _) => true
          | (_, SOME _) => language = Sml
          | _ => false
        fun loop (chars, stream) =
          case (scanOne (language, greatest) getc stream, chars) of
            (SOME (code, rest), _) => loop (fromCode code :: chars, rest)
          | (NONE, []) => if startsWell () then SOME (WeftVector.fromList [], stream) else NONE
          | (NONE, _) => SOME (WeftVector.fromRevList chars, stream)
      in
        loop ([], skipGaps language getc stream)
      end
  end
end

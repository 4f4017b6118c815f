structure StringCvt :> STRING_CVT =
struct
  open WeftIndex
  structure V = WeftVector

  datatype radix = BIN | OCT | DEC | HEX
  datatype realfmt = SCI of int option | FIX of int option | GEN of int option | EXACT

  type ('a, 'b) reader = 'b -> ('a * 'b) option

  fun padding (c, width, s) =
    V.tabulate (if fromInt width > V.length s then fromInt width - V.length s else 0, fn _ => c)

  fun padLeft c width s = V.append (padding (c, width, s), s)
  fun padRight c width s = V.append (s, padding (c, width, s))

  fun splitl f getc stream =
    let
      fun loop (chars, stream) =
        case getc stream of
          SOME (c, rest) => if f c then loop (c :: chars, rest) else (chars, stream)
        | NONE => (chars, stream)
      val (chars, rest) = loop ([], stream)
    in
      (V.fromRevList chars, rest)
    end

  fun takel f getc stream = #1 (splitl f getc stream)

  fun dropl f getc stream =
    let
      fun loop stream =
        case getc stream of
          SOME (c, rest) => if f c then loop rest else stream
        | NONE => stream
    in
      loop stream
    end

  fun skipWS getc stream =
    dropl (fn c => c = #" " orelse #"\t" <= c andalso c <= #"\r") getc stream

  type cs = index

  fun scanString scan text =
    let fun getc i = if i < V.length text then SOME (V.sub (text, i), i + 1) else NONE
    in
      case scan getc (0 : cs) of
        SOME (result, _ : cs) => SOME result
      | NONE => NONE
    end
end

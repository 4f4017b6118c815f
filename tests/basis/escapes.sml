(* Escapes round-trip, gaps are skipped, and scanning stops before the first thing it cannot read. *)
fun say xs = print (String.concatWith " " xs ^ "\n")
val everything = CharVector.tabulate (256, chr)
val () = say [String.toString everything, Bool.toString (String.fromString (String.toString everything) = SOME everything)]
fun scanned (scan, show) s =
  case scan Substring.getc (Substring.full s) of
    SOME (x, rest) => "<" ^ show x ^ "|" ^ String.toString (Substring.string rest) ^ ">"
  | NONE => "NONE"
val inputs = ["", "\\q", "a\^D", "a\\ \\\\q", "\\ \\", "\\ \\\^D", "\\ a", "\\255", "\\256", "\\25", "\\u00e9", "\\u0100", "\\^@\\^_", "\\^a", "\\\\\\\"", "\\\n\t\\\\ \\b"]
val () = say (map (scanned (Char.scan, Char.toString)) inputs)
val () = say (map (scanned (String.scan, String.toString)) inputs)
val () = say (map (WideChar.toString o WideChar.chr) [65, 200, 1000, 65535, 65536])

(* Comparisons and searches agree with the character-by-character ones at every length and offset. *)
fun text n = CharVector.tabulate (n, fn i => chr (97 + i * 7 mod 23))
fun changed (s, i, c) = CharVector.update (s, i, c)
val lengths = List.tabulate (20, fn n => n) @ [31, 32, 33, 63, 64, 65, 66, 100, 200]
fun variants s = s :: s ^ "\000" :: List.concat (List.tabulate (size s, fn i => [changed (s, i, #"\000"), changed (s, i, #"\255")]))
fun slowly (s, t) = List.collate Char.compare (explode s, explode t)
fun law name holds =
  print (name ^ (if List.all (fn n => List.all (fn t => holds (text n, t) andalso holds (t, text n)) (variants (text n))) lengths
                 then " holds\n" else " FAILS\n"))
fun inside s = Substring.substring ("<<<" ^ s ^ ">", 3, size s)
val () = law "equal" (fn (s, t) => (s = t) = (slowly (s, t) = EQUAL))
val () = law "less" (fn (s, t) => (s < t) = (slowly (s, t) = LESS) andalso (s >= t) = (slowly (s, t) <> LESS))
val () = law "compare" (fn (s, t) => String.compare (s, t) = slowly (s, t) andalso String.> (s, t) = (s > t))
val () = law "substrings" (fn (s, t) => Substring.compare (inside s, Substring.full t) = slowly (s, t))
val () = law "prefix" (fn (s, t) => String.isPrefix s t = (size s <= size t andalso substring (t, 0, size s) = s))
val () = law "suffix" (fn (s, t) => Substring.isSuffix s (inside t) = (size s <= size t andalso String.extract (t, size t - size s, NONE) = s))
val () = law "search" (fn (s, t) => Substring.isSubstring s (inside t) = (String.isPrefix s t orelse String.isSuffix s t))
fun show strings = print (String.concatWith "|" strings ^ "\n")
val () = app (fn s => (show (String.tokens Char.isSpace s); show (String.fields Char.isSpace s))) ["", " ", "a", " a  bc ", "a b"]
val () = show [String.translate (fn #"a" => "" | #"b" => "xyz" | c => str c) "abcbbbbba", String.translate str "", concat [], concat ["", "a", ""]]
val () = show (map (fn s => implode (List.filter (Char.contains s) (List.tabulate (256, chr)))) ["", "zA?@a", "~ "])
val wide = valOf o WideString.fromString
val () = show (map Bool.toString [wide "\\u0141" > wide "A", WideChar.contains (wide "\\u0141") (WideChar.chr 65),
                                  WideString.isSubstring (wide "b\\u0141") (wide "ab\\u0141c"), wide "ab" = wide "ab"])

functor WeftStringFn
  (structure Compare : WEFT_COMPARE_TEXT
   val greatest : unit -> word64) : STRING =
struct
  structure V = WeftVector

  type char = Compare.char
  type string = char vector

  val maxSize = Vector.maxLen
  val size = Vector.length
  val sub = Vector.sub
  val map = Vector.map
  val collate = Vector.collate
  val substring = WeftChecked.substring
  val op ^ = V.append
  val concat = V.concat
  val str = V.singleton
  val implode = V.fromList

  fun extract (s, start, count) =
    let val (start, count) = WeftIndex.range (V.length s, start, count)
    in V.extract (s, start, count) end

  fun concatWith separator strings = V.joinWindows V.window (separator, strings)
  fun explode s = V.toList (V.window s)
  fun translate f s = WeftText.translate f (V.window s)
  fun tokens f s = WeftText.split (false, V.extract, f) (V.window s)
  fun fields f s = WeftText.split (true, V.extract, f) (V.window s)

  fun isPrefix part s = WeftText.isPrefix Compare.compareWindows (part, V.window s)
  fun isSuffix part s = WeftText.isSuffix Compare.compareWindows (part, V.window s)
  fun isSubstring part s = Compare.find (part, V.window s) >= 0

  fun escape language s =
    translate (fn c => WeftEscape.toString language ((_prim "convert" : char -> word64;) c)) s

  fun toString s = escape WeftEscape.Sml s
  fun toCString s = escape WeftEscape.C s

  fun scanIn language getc stream =
    WeftEscape.scanString (language, greatest (), _prim "convert" : word64 -> char;) getc stream

  fun scan getc stream = scanIn WeftEscape.Sml getc stream
  fun fromString text = StringCvt.scanString scan text
  fun fromCString text = StringCvt.scanString (scanIn WeftEscape.C) text

  fun order (s, t) = Compare.compareWindows (V.window s, V.window t)
  fun compare (s, t) = WeftIndex.compareIndices (order (s, t), 0)

  val op < = fn (s, t) => order (s, t) < 0
  val op <= = fn (s, t) => order (s, t) <= 0
  fun s > t = t < s
  fun s >= t = t <= s
end

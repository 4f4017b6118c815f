functor WeftSubstringFn (Compare : WEFT_COMPARE_TEXT) : SUBSTRING =
struct
  open WeftIndex VectorSlice
  structure V = WeftVector

  type char = Compare.char
  type string = char vector
  type substring = char slice

  val make = WeftVectorSlice.make
  val window = WeftVectorSlice.window

  val size = length
  val string = vector
  val getc = getItem
  val extract = slice
  fun substring (s, start, count) = extract (s, start, SOME count)
  val slice = subslice

  fun first ss =
    let val (s, start, count) = window ss
    in if count = 0 then NONE else SOME (V.sub (s, start)) end

  (* The parts before and from an index of the base string. *)
  fun cut (ss, at) =
    let val (s, start, count) = window ss
    in (make (s, start, at - start), make (s, at, start + count - at)) end

  fun trim keep k =
    if k < 0 then raise Subscript
    else
      fn ss =>
        let
          val (s, start, count) = window ss
          val dropped = if fromInt k < count then fromInt k else count
        in
          make (s, keep (start, dropped), count - dropped)
        end

  fun triml k = trim op+ k
  fun trimr k = trim (fn (start, _) => start) k

  fun splitAt (ss, i) =
    let val (_, start, count) = window ss
    in if atMost (fromInt i, count) then cut (ss, start + fromInt i) else raise Subscript end

  fun splitl f ss =
    let val (s, start, count) = window ss
    in cut (ss, WeftText.skip f (s, start, start + count)) end

  fun splitr f ss =
    let
      val (s, start, count) = window ss
      fun loop i = if i > start andalso f (V.sub (s, i - 1)) then loop (i - 1) else i
    in
      cut (ss, loop (start + count))
    end

  fun takel f ss = #1 (splitl f ss)
  fun dropl f ss = #2 (splitl f ss)
  fun dropr f ss = #1 (splitr f ss)
  fun taker f ss = #2 (splitr f ss)

  fun position part ss =
    let
      val (s, start, count) = window ss
      val at = Compare.find (part, (s, start, count))
    in
      cut (ss, if at < 0 then start + count else at)
    end

  fun span (left, right) =
    let
      val (s : string, start, _) = window left
      val (t, i, count) = window right
      val sameBase = (_prim "identical" : string * string -> bool;) (s, t) orelse s = t
    in
      if sameBase andalso start <= i + count then make (s, start, i + count - start)
      else raise Span
    end

  fun concatWith separator parts = V.joinWindows window (separator, parts)
  fun explode ss = V.toList (window ss)
  fun translate f ss = WeftText.translate f (window ss)
  fun tokens f ss = WeftText.split (false, make, f) (window ss)
  fun fields f ss = WeftText.split (true, make, f) (window ss)

  fun isPrefix part ss = WeftText.isPrefix Compare.compareWindows (part, window ss)
  fun isSuffix part ss = WeftText.isSuffix Compare.compareWindows (part, window ss)
  fun isSubstring part ss = Compare.find (part, window ss) >= 0

  fun compare (a, b) = compareIndices (Compare.compareWindows (window a, window b), 0)
end

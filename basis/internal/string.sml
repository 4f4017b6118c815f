(* Comparing and searching strings, a word at a time where they are short and in libc where they
   are long. The compiler calls `equal`, `lt` and `le` for the operators. Nothing here checks. *)
structure WeftString =
struct
  local
    open WeftIndex
    val length = WeftVector.length
    val sub = WeftVector.sub
    val eight = _prim "getBytes" : string * index -> word64;
    val four = _prim "getBytes" : string * index -> word32;
    val xorb = _prim "xorb" : word64 * word64 -> word64;
    val ctz = _prim "ctz" : word64 -> word64;
    val code = _prim "convert" : char -> int64;
    val compareBytes =
      _import "weft_bytes_compare" pure : string * index * string * index * index -> int64;

    val long : index = 64

    (* Has the sign of the comparison of two runs of `n` characters. *)
    fun difference (s, i, t, j, n) =
      let
        fun at k = code (sub (s, i + k)) - code (sub (t, j + k))
        fun bytes k = if k < n then (if at k = 0 then bytes (k + 1) else at k) else 0
        fun words k =
          if k + 8 <= n then
            let val unequal = xorb (eight (s, i + k), eight (t, j + k))
            in
              if unequal <> 0w0 then
                at (k + (_prim "convert" : word64 -> index;) (ctz unequal div 0w8))
              else if n > long then compareBytes (s, i, t, j, n)
              else words (k + 8)
            end
          else bytes k
      in
        words 0
      end

    (* The last load overlaps the one before it, so no byte is left for a loop. *)
    fun sameBytes (s, t, n) =
      if n >= 8 then
        eight (s, n - 8) = eight (t, n - 8)
        andalso
          (if n <= 16 then eight (s, 0) = eight (t, 0) else difference (s, 0, t, 0, n - 8) = 0)
      else if n >= 4 then four (s, 0) = four (t, 0) andalso four (s, n - 4) = four (t, n - 4)
      else
        n = 0
        orelse
          sub (s, 0) = sub (t, 0)
          andalso sub (s, n - 1) = sub (t, n - 1)
          andalso (n < 3 orelse sub (s, 1) = sub (t, 1))
  in
    type char = char

    (* Negative, zero or positive as the first window is before, equal to or after the second. *)
    fun compareWindows ((s, i, m), (t, j, n)) =
      let val d = difference (s, i, t, j, if m < n then m else n)
      in if d = 0 then m - n else d end

    fun equal (s, t) = length s = length t andalso sameBytes (s, t, length s)

    fun order (s, t) = compareWindows (WeftVector.window s, WeftVector.window t)
    fun lt (s, t) = order (s, t) < 0
    fun le (s, t) = order (s, t) <= 0
    fun compare (s, t) = compareIndices (order (s, t), 0)

    (* The index of the first `c` in a window, or that of the window's end. *)
    val findByte = _import "weft_bytes_find_byte" pure : string * index * index * char -> index;

    (* The index of the first `part` in a window, or ~1. *)
    fun find (part, (s, start, count)) =
      let
        val n = length part
        fun loop i =
          if i + n > start + count then ~1
          else if sub (s, i) = sub (part, 0) andalso difference (s, i, part, 0, n) = 0 then i
          else loop (i + 1)
      in
        if count <= long andalso n > 0 then loop start
        else
          (_import "weft_bytes_find" pure : string * index * index * string * index -> index;)
            (s, start, count, part, n)
      end
  end
end

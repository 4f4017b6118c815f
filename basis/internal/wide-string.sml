(* WeftString's counterpart for wide strings. *)
structure WeftWideString =
struct
  local
    open WeftIndex
    val window = WeftVector.window
    val length = WeftVector.length
    fun code (s, i) = (_prim "convert" : widechar -> int64;) (WeftVector.sub (s, i))
  in
    type char = widechar

    fun compareWindows ((s, i, m), (t, j, n)) =
      let
        fun loop k =
          if k = m orelse k = n then m - n
          else
            let val d = code (s, i + k) - code (t, j + k)
            in if d = 0 then loop (k + 1) else d end
      in
        loop 0
      end

    fun equal (s, t) = length s = length t andalso compareWindows (window s, window t) = 0
    fun lt (s, t) = compareWindows (window s, window t) < 0
    fun le (s, t) = compareWindows (window s, window t) <= 0

    fun find (part, (s, start, count)) =
      let
        val n = length part
        fun loop i =
          if i + n > start + count then ~1
          else if compareWindows (window part, (s, i, n)) = 0 then i
          else loop (i + 1)
      in
        loop start
      end
  end
end

(* What WeftString and WeftWideString give to the functors for strings and substrings. *)
signature WEFT_COMPARE_TEXT =
sig
  eqtype char
  val compareWindows : (char vector * int64 * int64) * (char vector * int64 * int64) -> int64
  val find : char vector * (char vector * int64 * int64) -> int64
end

(* What strings and substrings share, on windows (string, start, count). *)
structure WeftText =
struct
  local
    open WeftIndex
    structure A = WeftArray
    structure V = WeftVector
  in
    (* The first index from `i` up to `stop` whose character fails `f`, or else `stop`. *)
    fun skip f (s, i, stop) =
      let fun loop i = if i < stop andalso f (V.sub (s, i)) then loop (i + 1) else i
      in loop i end

    (* The windows between delimiters, each handed to `make`. *)
    fun split (keepEmpty, make, isDelimiter) (s, start, count) =
      let
        val stop = start + count
        fun from i =
          let val j = skip (fn c => not (isDelimiter c)) (s, i, stop)
          in
            if j = stop then (if keepEmpty orelse i < j then [make (s, i, j - i)] else [])
            else if keepEmpty orelse i < j then make (s, i, j - i) :: from (j + 1)
            else from (j + 1)
          end
      in
        from start
      end

    fun translate f (s, start, count) =
      let
        val stop = start + count
        fun grow (buffer, used, needed) =
          let
            val doubled = 2 * checkLength needed
            val larger = A.alloc (if doubled < maxLength () then doubled else maxLength ())
          in
            A.copy (larger, 0, buffer, 0, used);
            larger
          end
        fun loop (i, buffer, used) =
          if i < stop then
            let
              val part = f (V.sub (s, i))
              val needed = used + V.length part
              val buffer = if needed <= A.length buffer then buffer else grow (buffer, used, needed)
            in
              loop (i + 1, buffer, V.place (buffer, used, V.window part))
            end
          else if used = A.length buffer then A.freeze buffer
          else A.toVector (buffer, 0, used)
      in
        (* Two returns from one call of `f` must not share a buffer. *)
        if V.mayResume () then
          V.concat (V.toList (V.window (V.tabulate (count, fn i => f (V.sub (s, start + i))))))
        else loop (start, A.alloc count, 0)
      end

    (* `compare` is the `compareWindows` of the character type. *)
    fun isPrefix compare (part, (s, start, count)) =
      V.length part <= count
      andalso compare (V.window part, (s, start, V.length part)) = (0 : index)

    fun isSuffix compare (part, (s, start, count)) =
      V.length part <= count
      andalso isPrefix compare (part, (s, start + count - V.length part, V.length part))
  end
end

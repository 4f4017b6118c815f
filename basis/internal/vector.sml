(* The vector operations that the Basis is built on. They raise Size, but never Subscript. *)
structure WeftVector =
struct
  local
    open WeftIndex
    structure A = WeftArray
  in
    val length = _prim "length" : 'a vector -> index;
    val sub = _prim "sub" : 'a vector * index -> 'a;

    fun window v = (v, 0 : index, length v)

    val mayResume = _prim "mayResume" : unit -> bool;

    (* No element is written twice: if `step` returns a second time, the rest goes into a copy. *)
    fun unfold (n, start, step) =
      let
        fun branch (a, i) = let val copy = A.alloc n in A.copy (copy, 0, a, 0, i); (copy, ref i) end
        fun loop (i, a, filled, state) =
          if i < n then
            let
              val (x, state) = step (i, state)
              val (a, filled) =
                if mayResume () andalso !filled > i then branch (a, i) else (a, filled)
            in
              A.update (a, i, x);
              filled := i + 1;
              loop (i + 1, a, filled, state)
            end
          else (A.freeze a, state)
      in
        loop (0, A.alloc (checkLength n), ref 0, start)
      end

    fun tabulate (n, f) =
      if mayResume () then #1 (unfold (n, (), fn (i, ()) => (f i, ())))
      else A.freeze (A.tabulate (n, f))

    fun toArray v = let val a = A.alloc (length v) in A.copyVector (a, 0, v, 0, length v); a end

    (* Each return gives an array of its own. *)
    fun tabulateArray (n, f) = if mayResume () then toArray (tabulate (n, f)) else A.tabulate (n, f)

    fun fromList list = A.freeze (A.fromList list)
    fun fromRevList list = A.freeze (A.fromRevList list)

    fun singleton x =
      let val a = A.alloc 1
      in A.update (a, 0, x); A.freeze a end

    fun extract (v, start, count) =
      if count = length v then v
      else
        let val a = A.alloc count
        in A.copyVector (a, 0, v, start, count); A.freeze a end

    fun toList (v, start, count) =
      let fun loop (i, list) = if i < start then list else loop (i - 1, sub (v, i) :: list)
      in loop (start + count - 1, []) end

    fun append (left, right) =
      let val (m, n) = (length left, length right)
      in
        if m = 0 then right
        else if n = 0 then left
        else
          let val a = A.alloc (checkLength (m + n))
          in A.copyVector (a, 0, left, 0, m); A.copyVector (a, m, right, 0, n); A.freeze a end
      end

    (* Copies a window to `at`, and gives the index after it. One element is not worth a call. *)
    fun place (a, at, (v, start, count)) =
      ( if count = 1 then A.update (a, at, sub (v, start))
        else A.copyVector (a, at, v, start, count)
      ; at + count )

    (* `window` gives the (vector, start, count) of a part. *)
    fun totalLength window (parts, gap) =
      let
        fun loop ([], n) = n
          | loop (part :: rest, n) =
              let val (_, _, count) = window part
              in loop (rest, checkLength (n + count) + gap) end
      in
        loop (parts, 0) - gap
      end

    fun concatWindows window [part] = extract (window part)
      | concatWindows window parts =
          let
            val a = A.alloc (totalLength window (parts, 0))
            fun loop ([], _) = A.freeze a
              | loop (part :: rest, at) = loop (rest, place (a, at, window part))
          in
            loop (parts, 0)
          end

    fun joinWindows _ (_, []) = A.freeze (A.alloc 0)
      | joinWindows window (separator, parts as first :: rest) =
          let
            val gap = length separator
            val a = A.alloc (totalLength window (parts, gap))
            fun loop ([], _) = A.freeze a
              | loop (part :: rest, at) =
                  loop (rest, place (a, place (a, at, (separator, 0, gap)), window part))
          in
            loop (rest, place (a, 0, window first))
          end

    fun concat vectors = concatWindows window vectors

    fun concatRev vectors =
      let
        fun reverse ([], result) = result
          | reverse (v :: rest, result) = reverse (rest, v :: result)
      in
        concat (reverse (vectors, []))
      end
  end
end

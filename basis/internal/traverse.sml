(* What vectors, arrays and their slices have in common. Each is seen as a window
   (base, start, count) on a vector or an array. *)
functor WeftTraverseFn
  (type 'a t
   type 'a base
   val window : 'a t -> 'a base * int64 * int64) =
struct
  local
    open WeftIndex
    val at = _prim "sub" : 'a base * index -> 'a;

    (* These three pass `f` the distance from the start of the window. *)
    fun foldUp f init s =
      let
        val (base, start, count) = window s
        fun loop (i, acc) =
          if i < count then loop (i + 1, f (i, at (base, start + i), acc)) else acc
      in
        loop (0, init)
      end

    fun foldDown f init s =
      let
        val (base, start, count) = window s
        fun loop (i, acc) = if i >= 0 then loop (i - 1, f (i, at (base, start + i), acc)) else acc
      in
        loop (count - 1, init)
      end

    fun search (f, found, missing) s =
      let
        val (base, start, count) = window s
        fun loop i =
          if i < count then
            let val x = at (base, start + i)
            in if f (i, x) then found (i, x) else loop (i + 1) end
          else missing
      in
        loop 0
      end
  in
    fun length s = toInt (#3 (window s))

    fun foldli f init s = foldUp (fn (i, x, acc) => f (toInt i, x, acc)) init s
    fun foldri f init s = foldDown (fn (i, x, acc) => f (toInt i, x, acc)) init s
    fun foldl f init s = foldUp (fn (_, x, acc) => f (x, acc)) init s
    fun foldr f init s = foldDown (fn (_, x, acc) => f (x, acc)) init s
    fun appi f s = foldUp (fn (i, x, ()) => f (toInt i, x)) () s
    fun app f s = foldUp (fn (_, x, ()) => f x) () s

    fun findi f s = search (fn (i, x) => f (toInt i, x), fn (i, x) => SOME (toInt i, x), NONE) s
    fun find f s = search (fn (_, x) => f x, fn (_, x) => SOME x, NONE) s
    fun exists f s = search (fn (_, x) => f x, fn _ => true, false) s
    fun all f s = search (fn (_, x) => not (f x), fn _ => false, true) s

    fun mapi f s =
      let val (base, start, count) = window s
      in WeftVector.tabulate (count, fn i => f (toInt i, at (base, start + i))) end

    fun map f s =
      let val (base, start, count) = window s
      in WeftVector.tabulate (count, fn i => f (at (base, start + i))) end

    fun collate f (left, right) =
      let
        val (a, i, m) = window left
        val (b, j, n) = window right
        val common = if m < n then m else n
        fun loop k =
          if k < common then
            (case f (at (a, i + k), at (b, j + k)) of
               EQUAL => loop (k + 1)
             | order => order)
          else compareIndices (m, n)
      in
        loop 0
      end
  end
end

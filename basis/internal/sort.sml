(* Stable parallel merging and sorting of arrays. Every index stays in range even if `less` is no order. *)
structure WeftSort =
struct
  local
    open WeftIndex
    structure A = WeftArray
    val half = WeftBlocks.half
    val isScalar = _prim "isScalar" : 'a -> bool;
    val choose = _prim "choose" : bool * 'a * 'a -> 'a;

    fun both (left, right) = WeftFork.fork (left, right, right, fn ((), ()) => ())

    (* The first index in a range whose element is past the point that is sought. *)
    fun search (a, lo, hi, isPast) =
      if lo >= hi then lo
      else
        let val middle = lo + half (hi - lo)
        in if isPast (A.sub (a, middle)) then search (a, lo, middle, isPast) else search (a, middle + 1, hi, isPast) end

    fun mergeInTurn (less, from, i, iStop, j, jStop, to, at) =
      if i >= iStop then A.copy (to, at, from, j, jStop - j)
      else if j >= jStop then A.copy (to, at, from, i, iStop - i)
      else
        let
          val (x, y) = (A.sub (from, i), A.sub (from, j))
          fun continue (x, i, j) = (A.update (to, at, x); mergeInTurn (less, from, i, iStop, j, jStop, to, at + 1))
        in
          (* Half of these branches would be mispredicted, but they let a pointer's target load early. *)
          if isScalar x then
            let val right = less (y, x)
            in continue (choose (right, y, x), i + choose (right, 0, 1), j + choose (right, 1, 0)) end
          else if less (y, x) then continue (y, i, j + 1)
          else continue (x, i + 1, j)
        end

    (* Sorts a short range of `from` into the same range of `to`, which may be the same array. *)
    fun insertEach (less, from, to, lo, hi) =
      let
        fun insert (x, at) =
          if at > lo andalso less (x, A.sub (to, at - 1)) then (A.update (to, at, A.sub (to, at - 1)); insert (x, at - 1))
          else A.update (to, at, x)
      in
        WeftBlocks.loop (lo, hi, (), fn (i, ()) => insert (A.sub (from, i), i))
      end
  in
    (* Merges two ranges of `from` into `to`. *)
    fun merge (less, from, i, iStop, j, jStop, to, at) =
      if iStop - i + (jStop - j) <= 4096 then mergeInTurn (less, from, i, iStop, j, jStop, to, at)
      else
        let
          val (iMiddle, jMiddle) =
            if iStop - i >= jStop - j then
              let val middle = i + half (iStop - i)
              in (middle, search (from, j, jStop, fn y => not (less (y, A.sub (from, middle))))) end
            else
              let val middle = j + half (jStop - j)
              in (search (from, i, iStop, fn x => less (A.sub (from, middle), x)), middle) end
        in
          both (fn () => merge (less, from, i, iMiddle, j, jMiddle, to, at),
                fn () => merge (less, from, iMiddle, iStop, jMiddle, jStop, to, at + (iMiddle - i) + (jMiddle - j)))
        end

    fun sort (less, items) =
      let
        fun into (to, spare, lo, hi) =
          if hi - lo <= 6 then insertEach (less, items, to, lo, hi)
          else
            let val middle = lo + half (hi - lo)
            in
              both (fn () => into (spare, to, lo, middle), fn () => into (spare, to, middle, hi));
              merge (less, spare, lo, middle, middle, hi, to, lo)
            end
      in
        WeftBranch.isolate (into, (items, A.alloc (A.length items), 0, A.length items))
      end
  end
end

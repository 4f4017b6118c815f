(* Parallel loops over the indices below `n`. Where the grouping of operations can show in the
   result, as in a sum of reals, it follows from `n` alone and never from the workers. *)
functor WeftBlocksFn
  (Fork :
   sig
     val for : {least : int64, lo : int64, hi : int64} -> (int64 -> unit) -> unit
     val par : (unit -> 'a) * (unit -> 'b) -> 'a * 'b
   end) =
struct
  local
    open WeftIndex
    structure A = WeftArray
    val shiftRight = _prim "shr" : index * word64 -> index;
    val shiftLeft = _prim "shl" : index * word64 -> index;
    val leadingZeros = _prim "clz" : index -> index;
    fun shift bits = WeftRaw.toWord bits

    (* Blocks are a little shorter than the square root of `n`: a few costly elements get one each,
       and many cheap ones get long plain loops. *)
    fun blockBits n =
      shift (WeftRaw.min (12, shiftRight (WeftRaw.max (0, 61 - leadingZeros n), 0w1)))

    fun blockCount (n, bits) = if n = 0 then 0 else shiftRight (n - 1, bits) + 1
  in
    fun half n = shiftRight (n, 0w1)

    fun loop (i, stop : index, acc, step) =
      if i < stop then loop (i + 1, stop, step (i, acc), step) else acc

    fun for (n, body) = Fork.for {least = 1, lo = 0, hi = n} body

    (* `body` gets each block's number, start and end. *)
    fun forBlocks (n, bits, body) =
      for (blockCount (n, bits), fn block =>
        let val start = shiftLeft (block, bits)
        in body (block, start, start + WeftRaw.min (shiftLeft (1, bits), n - start)) end)

    fun tabulate (n, f) =
      let val result = A.alloc (checkLength n)
      in for (n, fn i => A.update (result, i, f i)); result end

    fun copy (to, at, from, start, count) =
      if count <= 4096 then A.copyVector (to, at, from, start, count)
      else forBlocks (count, 0w12, fn (_, i, stop) => A.copyVector (to, at + i, from, start + i, stop - i))

    (* Sums of reals cannot be regrouped by a compiler. These groups are independent, so their loop is vectorised. *)
    fun foldInFours (start, count, zero, step, combine) =
      let
        fun fours (start, count, step) =
          let
            val groups = A.alloc (shiftRight (count, 0w2))
            fun four i = step (i + 3, step (i + 2, step (i + 1, step (i, zero))))
          in
            loop (0, A.length groups, (), fn (j, ()) => A.update (groups, j, four (start + 4 * j)));
            groups
          end
        fun add groups (j, sum) = combine (sum, A.sub (groups, j))
        val grouped = shiftLeft (shiftRight (count, 0w4), 0w4)
        val small = fours (start, grouped, step)
        val large = fours (0, A.length small, add small)
      in
        loop (start + grouped, start + count, loop (0, A.length large, zero, add large), step)
      end

    (* Folds each block from `zero`, and combines the results in a balanced tree. *)
    fun reduce (n, zero : 'a, step, combine) =
      let
        val block = shiftLeft (1, blockBits n)
        fun tree (start, count) =
          if count > block then
            let val left = half count
            in combine (Fork.par (fn () => tree (start, left), fn () => tree (start + left, count - left))) end
          else if (_prim "isReal" : 'a -> bool;) zero andalso count >= 64 then
            foldInFours (start, count, zero, step, combine)
          else loop (start, start + count, zero, step)
      in
        WeftBranch.isolate (tree, (0, n))
      end

    (* The n + 1 combinations of the first 0, 1, ... n elements. Calls `element` once for each. *)
    fun prefixes (n, zero, element, combine) =
      let
        val bits = blockBits n
        val count = blockCount (n, bits)
        val result = A.alloc (checkLength n + 1)
        val sums = A.alloc count
        fun gather (i, sum) =
          let val x = element i
          in A.update (result, i + 1, x); combine (sum, x) end
        fun offset (block, sum) = combine (sum, A.sub (sums, block)) before A.update (sums, block, sum)
        fun spread (i, sum) =
          let val sum = combine (sum, A.sub (result, i + 1))
          in A.update (result, i + 1, sum); sum end
      in
        A.update (result, 0, zero);
        forBlocks (n, bits, fn (block, i, stop) => A.update (sums, block, loop (i, stop, zero, gather)));
        ignore (WeftBranch.isolate (fn () => loop (0, count, zero, offset), ()));
        forBlocks (n, bits, fn (block, i, stop) => ignore (loop (i, stop, A.sub (sums, block), spread)));
        A.freeze result
      end

    (* Joins `n` parts of the given sizes; `place (part, array, at)` writes one. *)
    fun concat (n, size, place) =
      let
        val starts = prefixes (n, 0, size, fn (a, b) => checkLength (a + checkLength b))
        val result = A.alloc (WeftVector.sub (starts, n))
      in
        for (n, fn part => place (part, result, WeftVector.sub (starts, part)));
        A.freeze result
      end

    (* The values that `item` gives, in order. Calls it once for each index. *)
    fun pack (n, item) =
      let
        (* More blocks would only take memory, when few values are kept. *)
        val bits = shift (WeftRaw.max (WeftRaw.fromWord (blockBits n), 48 - leadingZeros n))
        val parts = A.alloc (blockCount (n, bits))
        fun sift (block, start, stop) =
          let
            fun from (i, kept, count) =
              if i >= stop then A.update (parts, block, WeftVector.extract (A.freeze kept, 0, count))
              else if count = A.length kept then
                let val longer = A.alloc (count + WeftRaw.min (stop - i, count))
                in A.copy (longer, 0, kept, 0, count); from (i, longer, count) end
              else
                case item i of
                  SOME x => (A.update (kept, count, x); from (i + 1, kept, count + 1))
                | NONE => from (i + 1, kept, count)
          in
            from (start, A.alloc (WeftRaw.min (stop - start, 4096)), 0)
          end
        fun size part = WeftVector.length (A.sub (parts, part))
      in
        forBlocks (n, bits, sift);
        concat (A.length parts, size, fn (part, to, at) => A.copyVector (to, at, A.sub (parts, part), 0, size part))
      end

    (* The first value that `item` gives. Rounds double, so little is done past that index. It is
       raised, because of two exceptions the left one stands. *)
    fun first (n, item : index -> 'a option) =
      let
        exception Found of 'a
        fun check i = case item i of SOME x => raise Found x | NONE => ()
        fun from start =
          if start >= n then NONE
          else
            let val stop = start + WeftRaw.min (start + 16, n - start)
            in Fork.for {least = 1, lo = start, hi = stop} check; from stop end
      in
        from 0 handle Found x => SOME x
      end
  end
end

structure WeftBlocks = WeftBlocksFn (WeftFork)

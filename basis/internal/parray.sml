(* What the syntax of parallel arrays stands for. A parallel array is a sequence whose elements are stored,
   unless it is a range, so the program's own code runs exactly once for each. *)
structure WeftPArray =
struct
  type 'a parray = 'a Seq.seq

  val fromVector : 'a vector -> 'a parray = Seq.fromVector
  val sub = Seq.sub
  val zip = Seq.zip

  (* Seq's loops, over forks that cancel what lies to the right of an exception. *)
  structure Blocks = WeftBlocksFn (WeftPair)

  fun over (source, f) = (WeftIndex.fromInt (Seq.length source), fn i => f (Seq.sub (source, WeftIndex.toInt i)))

  fun map (f, source) = fromVector (WeftArray.freeze (Blocks.tabulate (over (source, f))))

  (* A comprehension with `where` gives `keep` or `drop` for each element. *)
  fun mapPartial (f, source) = fromVector (Blocks.pack (over (source, f)))
  val keep = SOME
  fun drop () = NONE

  fun reduce combine zero source =
    let val (count, step) = WeftSeq.summands combine source in Blocks.reduce (count, zero, step, combine) end

  fun scan combine zero source =
    let val (count, element) = over (source, fn x => x)
    in Seq.take (fromVector (Blocks.prefixes (count, zero, element, combine)), WeftIndex.toInt count) end

  local
    fun isBounded () = WeftIndex.intBits () <> 0
    val toWord = _prim "convert" : int -> word64;
    val fromWord = _prim "convert" : word64 -> int;

    (* The distance may be too large for an int, but it fits a word. *)
    fun count (low, high, step) =
      if low > high then 0
      else if isBounded () then
        let val steps = (toWord high - toWord low) div (if step < 0 then ~ (toWord step) else toWord step)
        in if steps < toWord (WeftIndex.toInt (WeftIndex.maxLength ())) then fromWord steps + 1 else raise Size end
      else (high - low) div abs step + 1

    fun element (first, step) i =
      if isBounded () then fromWord (toWord first + toWord i * toWord step) else first + i * step
  in
    fun range (first, last, step) : int parray =
      let
        val length =
          if step > 0 then count (first, last, step)
          else if step < 0 then count (last, first, step)
          else raise Fail "the step of a range is 0"
      in
        Seq.map (element (first, step)) (Seq.range (0, length))
      end
  end

  fun upTo (first, last) = range (first, last, 1)
end

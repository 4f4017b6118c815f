(* Edits a generated document many times, diffs each version against the last, and replays the patches from their text. *)
val seed = ref 12345
fun below n = (seed := (!seed * 1103515245 + 12345) mod 2147483648; !seed div 64 mod n)

val syllables = Vector.fromList (String.tokens Char.isSpace "ka lo mi ne su ta ri vo pe du xa bel tor win")
fun word () = concat (List.tabulate (1 + below 3, fn _ => Vector.sub (syllables, below (Vector.length syllables))))
fun line () = String.concatWith " " (List.tabulate (3 + below 8, fn _ => word ()))

fun mutate lines =
  List.concat (map (fn old =>
    case below 40 of
      0 => []
    | 1 => [old, line ()]
    | 2 => [String.concatWith " " (map (fn w => if below 4 = 0 then word () else w) (String.fields (fn c => c = #" ") old))]
    | _ => [old]) lines)

functor Diff (eqtype item) =
struct
  datatype edit = Keep of item | Delete of item | Insert of item

  (* Myers's greedy algorithm: the furthest point on each diagonal, with the edits that lead there. *)
  fun diff (old, new) =
    let
      val (n, m) = (Vector.length old, Vector.length new)
      val furthest = Array.array (2 * (n + m) + 3, (0, []))
      fun at k = Array.sub (furthest, k + n + m + 1)
      exception Reached of edit list
      fun slide (x, y, edits) =
        if x < n andalso y < m andalso Vector.sub (old, x) = Vector.sub (new, y)
        then slide (x + 1, y + 1, Keep (Vector.sub (old, x)) :: edits)
        else if x = n andalso y = m then raise Reached edits
        else (x, edits)
      fun extend (d, k) =
        if d = 0 then slide (0, 0, [])
        else if k = ~d orelse k <> d andalso #1 (at (k - 1)) < #1 (at (k + 1)) then
          let val (x, edits) = at (k + 1)
          in if x - k > m then (x, edits) else slide (x, x - k, Insert (Vector.sub (new, x - k - 1)) :: edits) end
        else
          let val (x, edits) = at (k - 1)
          in if x >= n then (x + 1, edits) else slide (x + 1, x + 1 - k, Delete (Vector.sub (old, x)) :: edits) end
      fun search (d, k) =
        if k > d then search (d + 1, ~(d + 1))
        else (Array.update (furthest, k + n + m + 1, extend (d, k)); search (d, k + 2))
    in
      search (0, 0) handle Reached edits => rev edits
    end
end

structure Lines = Diff (type item = string)

fun distance (a, b) =
  let
    fun row (c, previous) =
      let
        fun cells (left, diagonal :: (rest as above :: _), d :: ds) =
              let val cell = Int.min (Int.min (left, above) + 1, if c = d then diagonal else diagonal + 1)
              in cell :: cells (cell, rest, ds) end
          | cells _ = []
        val first = hd previous + 1
      in
        first :: cells (first, previous, explode b)
      end
  in
    List.last (CharVector.foldl row (List.tabulate (size b + 1, fn i => i)) a)
  end

fun changedLetters (Lines.Delete a :: Lines.Insert b :: rest) = distance (a, b) + changedLetters rest
  | changedLetters (_ :: rest) = changedLetters rest
  | changedLetters [] = 0

fun render edits =
  let
    fun flush (0, out) = out
      | flush (kept, out) = ("=" ^ Int.toString kept) :: out
    fun step (Lines.Keep _, (kept, out)) = (kept + 1, out)
      | step (Lines.Delete text, state) = (0, ("-" ^ text) :: flush state)
      | step (Lines.Insert text, state) = (0, ("+" ^ text) :: flush state)
  in
    String.concatWith "\n" (rev (flush (foldl step (0, []) edits)))
  end

fun apply (patch, old) =
  let
    fun step (command, (old, new)) =
      case (Substring.getc command, old) of
        (SOME (#"+", text), _) => (old, Substring.string text :: new)
      | (SOME (#"-", text), first :: rest) => if Substring.string text = first then (rest, new) else raise Fail "conflict"
      | (SOME (#"=", digits), _) =>
          let val count = #1 (valOf (Int.scan StringCvt.DEC Substring.getc digits))
          in (List.drop (old, count), List.revAppend (List.take (old, count), new)) end
      | _ => raise Fail "bad patch"
  in
    rev (#2 (foldl step (old, []) (Substring.tokens (fn c => c = #"\n") (Substring.full patch))))
  end

fun history (0, _, totals) = totals
  | history (versions, old, (bytes, letters, replayed)) =
      let
        val new = mutate old
        val edits = Lines.diff (Vector.fromList old, Vector.fromList new)
        val patch = render edits
      in
        history (versions - 1, new,
          (bytes + size patch, letters + changedLetters edits, if apply (patch, old) = new then replayed + 1 else replayed))
      end

val (bytes, letters, replayed) = history (300, List.tabulate (4000, fn _ => line ()), (0, 0, 0))
val () = print (String.concatWith " " (map Int.toString [bytes, letters, replayed]) ^ "\n")

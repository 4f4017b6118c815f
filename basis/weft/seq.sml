(* A view is a function from positions to elements, and a consumer is a loop over positions. Fusion is
   then only the optimiser's inlining of known closures, so the functions that make views stay small. *)
structure WeftSeq :>
sig
  include SEQ
  (* The number of positions, and what adds the element at one to a sum. *)
  val summands : ('a * 'a -> 'a) -> 'a seq -> int64 * (int64 * 'a -> 'a)
end =
struct
  open WeftIndex
  structure A = WeftArray
  structure B = WeftBlocks

  (* Stored elements lie in a vector from an index on, so reading one needs no closure to be known. *)
  datatype 'a source = Stored of 'a vector * index | Computed

  (* Some positions of a sparse sequence have no element. It counts the filters in a row that made it,
     and keeps its elements once they have been numbered. *)
  datatype 'a density = Dense | Sparse of index * 'a vector option ref

  (* Closures capture only the reader, since the optimiser specialises on a bounded number of values. *)
  type 'a reader = 'a source * (index -> 'a option)
  type 'a seq = {positions : index, density : 'a density, reader : 'a reader}
  type 'a t = 'a seq

  (* The function is never called. That it raises tells the optimiser that a loop goes on only with `Stored`. *)
  fun window (v, start, count) =
    {positions = count, density = Dense, reader = (Stored (v, start), fn _ : index => raise Subscript)}

  fun fromVector v = window (WeftVector.window v)
  fun ofArray a = fromVector (A.freeze a)
  fun computed (positions, density, item) = {positions = positions, density = density, reader = (Computed, item)}
  fun view (count, element) = computed (count, Dense, fn i => SOME (element i))

  fun read ((Stored (v, start), _) : 'a reader, i) = SOME (WeftVector.sub (v, start + i))
    | read ((Computed, item), i) = item i

  (* For a sequence that is not sparse. *)
  fun element (reader, i) = case read (reader, i) of SOME x => x | NONE => raise Subscript

  fun packed (positions, kept, item) =
    case !kept of
      SOME v => v
    | NONE => let val v = B.pack (positions, item) in kept := SOME v; v end

  (* The length, and a reader by index. Its function is the same in both cases, so that it stays known. *)
  fun indexed ({positions, density, reader = (source, item)} : 'a seq) =
    let
      val (count, source) =
        case density of
          Sparse (_, kept) => let val v = packed (positions, kept, item) in (WeftVector.length v, Stored (v, 0)) end
        | Dense => (positions, source)
    in
      (count, (source, item))
    end

  fun toArray s = let val (count, reader) = indexed s in B.tabulate (count, fn i => element (reader, i)) end

  fun toVector ({positions, density, reader = (source, item)} : 'a seq) =
    case (density, source) of
      (Sparse (_, kept), _) => packed (positions, kept, item)
    | (Dense, Stored (v, start)) => WeftVector.extract (v, start, positions)
    | (Dense, Computed) => A.freeze (B.tabulate (positions, fn i => element ((Computed, item), i)))

  fun force s = fromVector (toVector s)
  fun empty () = ofArray (A.alloc 0)
  fun singleton x = fromVector (WeftVector.singleton x)
  fun fromList list = ofArray (A.fromList list)
  fun tabulate (n, f) = ofArray (B.tabulate (fromInt n, fn i => f (toInt i)))
  fun fromArray a = ofArray (B.tabulate (A.length a, fn i => A.sub (a, i)))

  fun length s = toInt (#1 (indexed s))

  fun sub (s, i) =
    let val ((count, reader), i) = (indexed s, fromInt i)
    in if below (i, count) then element (reader, i) else raise Subscript end

  fun span (lo, hi) =
    if lo >= hi then 0
    else
      (_prim "convertChecked" : int -> index;) ((_prim "sub" : int * int -> int;) (hi, lo))
      handle Overflow => raise Size

  (* Unchecked where that is possible, since a check would keep the loop from being vectorised. *)
  fun offset (lo, i) =
    if (_prim "precision" : int -> int64;) 0 = 0 then (_prim "add" : int * int -> int;) (lo, i)
    else (_prim "wrapAdd" : int * int -> int;) (lo, i)

  fun range (lo, hi) = view (span (lo, hi), fn i => offset (lo, toInt i))

  fun map f ({positions, density, reader} : 'a seq) =
    computed (positions, case density of Sparse _ => Sparse (0, ref NONE) | Dense => Dense,
      fn i => case read (reader, i) of SOME x => SOME (f x) | NONE => NONE)

  fun filters ({density, ...} : 'a seq) = case density of Sparse (count, _) => count | Dense => 0

  (* Without a bound on the filters that fuse, a recursion like quicksort's would scan its whole input at each call. *)
  fun mapPartial f s =
    let
      val s as {positions, reader, ...} =
        case s of
          {positions, density = Sparse (2, kept), reader = (_, item)} => fromVector (packed (positions, kept, item))
        | _ => s
    in
      computed (positions, Sparse (filters s + 1, ref NONE), fn i => case read (reader, i) of SOME x => f x | NONE => NONE)
    end

  fun keep wanted x = if wanted x then SOME x else NONE
  fun filter wanted s = mapPartial (keep wanted) s

  fun mapi f s = let val (count, reader) = indexed s in view (count, fn i => f (toInt i, element (reader, i))) end

  fun zipWith f (left, right) =
    let val ((m, left), (n, right)) = (indexed left, indexed right)
    in view (WeftRaw.min (m, n), fn i => f (element (left, i), element (right, i))) end

  fun zip pair = zipWith (fn both => both) pair
  fun unzip s = (map (fn (x, _) => x) s, map (fn (_, y) => y) s)
  fun rev s = let val (count, reader) = indexed s in view (count, fn i => element (reader, count - 1 - i)) end

  fun slice (s, start, count) =
    let
      val (length, reader) = indexed s
      val (start, count) = WeftIndex.range (length, start, count)
    in
      case reader of
        (Stored (v, first), _) => window (v, first + start, count)
      | (Computed, item) => computed (count, Dense, fn i => item (start + i))
    end

  fun take (s, count) = slice (s, 0, SOME count)
  fun drop (s, count) = slice (s, count, NONE)

  fun summands combine ({positions, reader, ...} : 'a seq) =
    (positions, fn (i, sum) => case read (reader, i) of SOME x => combine (sum, x) | NONE => sum)

  fun reduce combine zero s = let val (count, step) = summands combine s in B.reduce (count, zero, step, combine) end

  fun count wanted s = toInt (reduce op + 0 (map (fn x => if wanted x then 1 else 0) s))

  fun find wanted ({positions, reader, ...} : 'a seq) =
    B.first (positions, fn i => case read (reader, i) of SOME x => keep wanted x | NONE => NONE)

  fun exists wanted s = case find wanted s of SOME _ => true | NONE => false
  fun all wanted s = not (exists (fn x => not (wanted x)) s)
  fun isEmpty s = #1 (indexed s) = 0

  fun app f ({positions, reader, ...} : 'a seq) = B.for (positions, fn i => case read (reader, i) of SOME x => f x | NONE => ())
  fun appi f s = app (fn () => ()) (mapi f s)

  fun foldl f start ({positions, reader, ...} : 'a seq) =
    B.loop (0, positions, start, fn (i, acc) => case read (reader, i) of SOME x => f (x, acc) | NONE => acc)

  fun toList s = WeftVector.toList (WeftVector.window (toVector s))

  fun place (count, (Stored (v, start), _), to, at) = B.copy (to, at, v, start, count)
    | place (count, (Computed, item), to, at) = B.for (count, fn i => A.update (to, at + i, element ((Computed, item), i)))

  (* The elements of both, and where the second's start. *)
  fun joined (left, right) =
    let
      val ((m, left), (n, right)) = (indexed left, indexed right)
      val both = A.alloc (checkLength (checkLength m + n))
    in
      place (m, left, both, 0); place (n, right, both, m); (both, m)
    end

  fun append pair = ofArray (#1 (joined pair))

  (* A part that is a view is computed as soon as it is made, so that exceptions come in order. *)
  fun flatMap f s =
    let
      fun stored x =
        case f x of
          {reader = (Stored (v, start), _), positions, ...} => (v, start, positions)
        | part => WeftVector.window (toVector part)
      val parts = toVector (map stored s)
      fun place (part, to, at) =
        let val (v, start, count) = WeftVector.sub (parts, part)
        in B.copy (to, at, v, start, count) end
    in
      fromVector (B.concat (WeftVector.length parts, fn part => #3 (WeftVector.sub (parts, part)), place))
    end

  fun flatten parts = flatMap (fn part => part) parts

  fun partition wanted s =
    let
      val marked = force (map (fn x => (wanted x, x)) s)
      fun side which = force (mapPartial (fn (mark, x) => if mark = which then SOME x else NONE) marked)
    in
      (side true, side false)
    end

  (* Each index records the last update that names it, so no two workers write one element. *)
  fun inject (s, updates : (int * 'a) seq) =
    let
      val result = toArray s
      val updates = toVector updates
      val last = B.tabulate (A.length result, fn _ => ~1 : index)
      val swap = _prim "arrayCas" : index array * index * index * index -> index;
      fun target k = fromInt (#1 (WeftVector.sub (updates, k)))
      fun claim (k, i, seen) =
        if seen > k then ()
        else let val found = swap (last, i, seen, k) in if found = seen then () else claim (k, i, found) end
    in
      B.for (WeftVector.length updates, fn k =>
        if below (target k, A.length result) then claim (k, target k, ~1) else raise Subscript);
      B.for (WeftVector.length updates, fn k =>
        if A.sub (last, target k) = k then A.update (result, target k, #2 (WeftVector.sub (updates, k))) else ());
      ofArray result
    end

  fun prefixes combine zero s =
    let val (count, reader) = indexed s
    in B.prefixes (count, zero, fn i => element (reader, i), combine) end

  fun scan combine zero s =
    let
      val sums = prefixes combine zero s
      val count = WeftVector.length sums - 1
    in
      (window (sums, 0, count), WeftVector.sub (sums, count))
    end

  fun scanInclusive combine zero s =
    let val sums = prefixes combine zero s
    in window (sums, 1, WeftVector.length sums - 1) end

  fun isLess compare pair = case compare pair of LESS => true | _ => false

  fun sorted compare s = let val items = toArray s in WeftSort.sort (isLess compare, items); A.freeze items end
  fun sort compare s = fromVector (sorted compare s)

  fun merge compare pair =
    let
      val (both, middle) = joined pair
      val result = A.alloc (A.length both)
    in
      WeftBranch.isolate (WeftSort.merge, (isLess compare, both, 0, middle, middle, A.length both, result, 0));
      ofArray result
    end

  fun startsRun (compare, items) i =
    i = 0 orelse isLess compare (WeftVector.sub (items, i - 1), WeftVector.sub (items, i))

  fun distinct compare s =
    let
      val items = sorted compare s
      fun first i = if startsRun (compare, items) i then SOME (WeftVector.sub (items, i)) else NONE
    in
      fromVector (B.pack (WeftVector.length items, first))
    end

  fun groupBy compare key s =
    let
      fun byKey ((a, _), (b, _)) = compare (a, b)
      val pairs = sorted byKey (map (fn x => (key x, x)) s)
      val count = WeftVector.length pairs
      val items = toVector (map #2 (fromVector pairs))
      val starts = B.pack (count + 1, keep (fn i => i = count orelse startsRun (byKey, pairs) i))
      fun group number =
        let val start = WeftVector.sub (starts, number)
        in (#1 (WeftVector.sub (pairs, start)), window (items, start, WeftVector.sub (starts, number + 1) - start)) end
    in
      ofArray (B.tabulate (WeftVector.length starts - 1, group))
    end
end

structure Seq : SEQ = WeftSeq

(* Shortest paths, spanning trees, strong components and ranking on a generated road network. *)
val rounds = 2

signature PRIORITY = sig type t val earlier : t * t -> bool end

functor PairingHeap (Item : PRIORITY) =
struct
  datatype t = Empty | Heap of Item.t * t list

  fun meld (Empty, heap) = heap
    | meld (heap, Empty) = heap
    | meld (a as Heap (x, xs), b as Heap (y, ys)) = if Item.earlier (y, x) then Heap (y, a :: ys) else Heap (x, b :: xs)

  fun insert (item, heap) = meld (Heap (item, []), heap)

  fun meldPairs (a :: b :: rest) = meld (meld (a, b), meldPairs rest)
    | meldPairs [heap] = heap
    | meldPairs [] = Empty

  fun pop Empty = NONE
    | pop (Heap (item, children)) = SOME (item, meldPairs children)
end

structure Queue =
struct
  fun single x = ([x], [])
  fun push (x, (front, back)) = (front, x :: back)
  fun pop ([], []) = NONE
    | pop ([], back) = pop (rev back, [])
    | pop (x :: front, back) = SOME (x, (front, back))
end

structure UnionFind :> sig type t val new : unit -> t val union : t * t -> bool end =
struct
  datatype link = Root of int | Child of t
  withtype t = link ref

  fun new () = ref (Root 1)

  fun find (set as ref (Root size)) = (set, size)
    | find (set as ref (Child parent)) = let val found as (root, _) = find parent in set := Child root; found end

  fun union (a, b) =
    let
      val ((a, m), (b, n)) = (find a, find b)
      val (small, large) = if m < n then (a, b) else (b, a)
    in
      a <> b andalso (small := Child large; large := Root (m + n); true)
    end
end

structure Graph =
struct
  type edge = {from : int, to : int, cost : int}
  type t = edge list vector

  fun size (graph : t) = Vector.length graph
  fun out (graph : t, v) = Vector.sub (graph, v)
  fun edges (graph : t) = Vector.foldr op @ [] graph

  (* A grid of one-way and two-way streets, with a few motorways. *)
  fun roads (side, seed) : t =
    let
      val state = ref (Word32.fromInt seed)
      fun below n = (state := !state * 0w69069 + 0w12345; Word32.toInt (Word32.>> (!state, 0w9)) mod n)
      fun junction v =
        let
          fun street (dx, dy) =
            let val (x, y) = (v mod side + dx, v div side + dy)
            in
              if x < 0 orelse y < 0 orelse x >= side orelse y >= side orelse below 4 = 0 then NONE
              else SOME {from = v, to = y * side + x, cost = 1 + below 99}
            end
          val streets = List.mapPartial street [(1, 0), (0, 1), (~1, 0), (0, ~1)]
        in
          if below 200 = 0 then {from = v, to = below (side * side), cost = 500} :: streets else streets
        end
    in
      Vector.tabulate (side * side, junction)
    end
end

structure Frontier = PairingHeap (struct type t = int * int fun earlier ((a, _) : t, (b, _) : t) = a < b end)

fun distances (graph, source) =
  let
    val best = Array.array (Graph.size graph, NONE)
    fun relax here ({to, cost, ...} : Graph.edge, heap) =
      if isSome (Array.sub (best, to)) then heap else Frontier.insert ((here + cost, to), heap)
    fun visit NONE = best
      | visit (SOME ((distance, v), heap)) =
          case Array.sub (best, v) of
            SOME _ => visit (Frontier.pop heap)
          | NONE =>
              ( Array.update (best, v, SOME distance)
              ; visit (Frontier.pop (foldl (relax distance) heap (Graph.out (graph, v)))) )
  in
    visit (SOME ((0, source), Frontier.Empty))
  end

fun mostHops (graph, source) =
  let
    val seen = Array.tabulate (Graph.size graph, fn v => v = source)
    fun reach hops ({to, ...} : Graph.edge, queue) =
      if Array.sub (seen, to) then queue else (Array.update (seen, to, true); Queue.push ((to, hops + 1), queue))
    fun search (queue, furthest) =
      case Queue.pop queue of
        NONE => furthest
      | SOME ((v, hops), queue) => search (foldl (reach hops) queue (Graph.out (graph, v)), hops)
  in
    search (Queue.single (source, 0), 0)
  end

fun sort precedes items =
  let
    fun merge ([], ys, out) = List.revAppend (out, ys)
      | merge (xs, [], out) = List.revAppend (out, xs)
      | merge (x :: xs, y :: ys, out) =
          if precedes (y, x) then merge (x :: xs, ys, y :: out) else merge (xs, y :: ys, x :: out)
    fun pass (a :: b :: runs, merged) = pass (runs, merge (a, b, []) :: merged)
      | pass ([], []) = []
      | pass ([run], []) = run
      | pass (runs, merged) = pass (List.revAppend (merged, runs), [])
  in
    pass (map (fn x => [x]) items, [])
  end

fun spanningCost graph =
  let
    val sets = Vector.map (fn _ => UnionFind.new ()) graph
    fun add ({from, to, cost}, total) =
      if UnionFind.union (Vector.sub (sets, from), Vector.sub (sets, to)) then total + cost else total
  in
    foldl add 0 (sort (fn (a : Graph.edge, b : Graph.edge) => #cost a < #cost b) (Graph.edges graph))
  end

(* Tarjan's algorithm. *)
fun components graph =
  let
    datatype mark = Unseen | Open of int | Closed
    val marks = Array.array (Graph.size graph, Unseen)
    val (clock, stack, found) = (ref 0, ref [], ref [])
    fun close (v, members) =
      case !stack of
        [] => raise Empty
      | w :: rest =>
          ( stack := rest
          ; Array.update (marks, w, Closed)
          ; if w = v then found := (w :: members) :: !found else close (v, w :: members) )
    fun lowest (v, low) =
      case Array.sub (marks, v) of Unseen => Int.min (low, visit v) | Open time => Int.min (low, time) | Closed => low
    and visit v =
      let
        val time = !clock before clock := !clock + 1
        val () = (Array.update (marks, v, Open time); stack := v :: !stack)
        val low = foldl (fn ({to, ...}, low) => lowest (to, low)) time (Graph.out (graph, v))
      in
        if low = time then close (v, []) else ();
        low
      end
  in
    Vector.appi (fn (v, _) => ignore (lowest (v, 0))) graph;
    !found
  end

fun busiest graph =
  let
    fun step (0, ranks) = ranks
      | step (n, ranks) =
          let
            val next = Array.array (Graph.size graph, 0.15)
            fun spread (v, edges : Graph.edge list) =
              let val share = 0.85 * Array.sub (ranks, v) / real (length edges)
              in app (fn {to, ...} => Array.update (next, to, Array.sub (next, to) + share)) edges end
          in
            Vector.appi spread graph;
            step (n - 1, next)
          end
    val ranks = step (20, Array.array (Graph.size graph, 1.0))
  in
    Array.foldli (fn (v, rank, top) => if rank > Array.sub (ranks, top) then v else top) 0 ranks
  end

fun survey seed =
  let
    val graph = Graph.roads (250, seed)
    val sources = List.tabulate (4, fn i => 10125 + 12000 * i)
    fun radius source = Array.foldl (fn (d, most) => Int.max (getOpt (d, 0), most)) 0 (distances (graph, source))
    val parts = components graph
    val figures =
      map radius sources @ map (fn source => mostHops (graph, source)) sources
      @ [spanningCost graph, length parts, foldl Int.max 0 (map length parts), busiest graph]
  in
    print (String.concatWith " " (map Int.toString figures) ^ "\n")
  end

val () = app survey (List.tabulate (rounds, fn seed => seed + 1))

(* Hash-consed binary decision diagrams count the solutions of n-queens and check that two adders agree. *)
signature HASHED = sig type t val hash : t -> word val equal : t * t -> bool end

functor Memo (Key : HASHED) :>
sig
  type 'a table
  val new : unit -> 'a table
  val find : 'a table -> Key.t -> (unit -> 'a) -> 'a
end =
struct
  type 'a table = {buckets : (Key.t * 'a) list array ref, count : int ref}

  fun new () = {buckets = ref (Array.array (64, [])), count = ref 0}
  fun slot (buckets, key) = Word.toInt (Word.andb (Key.hash key, Word.fromInt (Array.length buckets - 1)))
  fun add buckets (entry as (key, _)) =
    let val i = slot (buckets, key) in Array.update (buckets, i, entry :: Array.sub (buckets, i)) end

  fun grow buckets =
    let val larger = Array.array (4 * Array.length (!buckets), [])
    in Array.app (List.app (add larger)) (!buckets); buckets := larger end

  fun find {buckets, count} key make =
    case List.find (fn (k, _) => Key.equal (k, key)) (Array.sub (!buckets, slot (!buckets, key))) of
      SOME (_, value) => value
    | NONE =>
        let val value = make ()
        in
          if !count > Array.length (!buckets) then grow buckets else ();
          count := !count + 1;
          add (!buckets) (key, value);
          value
        end
end

structure Triples = Memo (struct
  type t = int * int * int
  fun mix (h, n) = (h + Word.fromInt n) * 0wx9E3779B1
  fun hash (a, b, c) = Word.>> (mix (mix (mix (0w7, a), b), c), 0w20)
  val equal : t * t -> bool = op =
end)

structure Bdd =
struct
  datatype t = Zero | One | Node of {id : int, var : int, low : t, high : t}

  fun id Zero = 0 | id One = 1 | id (Node {id, ...}) = id
  fun top (Node {var, ...}) = var | top _ = valOf Int.maxInt

  val (nodes, choices, next) : t Triples.table ref * t Triples.table ref * int ref =
    (ref (Triples.new ()), ref (Triples.new ()), ref 2)
  fun reset () = (nodes := Triples.new (); choices := Triples.new (); next := 2)

  fun node (var, low, high) =
    if id low = id high then low
    else Triples.find (!nodes) (var, id low, id high) (fn () =>
      Node {id = !next before next := !next + 1, var = var, low = low, high = high})

  fun cofactors v (f as Node {var, low, high, ...}) = if var = v then (low, high) else (f, f)
    | cofactors _ f = (f, f)

  fun ite (One, g, _) = g
    | ite (Zero, _, h) = h
    | ite (f, One, Zero) = f
    | ite (f, g, h) =
        if id g = id h then g
        else Triples.find (!choices) (id f, id g, id h) (fn () =>
          let
            val v = Int.min (top f, Int.min (top g, top h))
            val ((f0, f1), (g0, g1), (h0, h1)) = (cofactors v f, cofactors v g, cofactors v h)
          in
            node (v, ite (f0, g0, h0), ite (f1, g1, h1))
          end)

  fun var v = node (v, Zero, One)
  fun neg f = ite (f, Zero, One)
  fun conj (f, g) = ite (f, g, Zero)
  fun disj (f, g) = ite (f, One, g)
  fun xor (f, g) = ite (f, neg g, g)

  fun paths f =
    let
      val known = Triples.new ()
      fun count Zero = 0
        | count One = 1
        | count (Node {id, low, high, ...}) = Triples.find known (id, 0, 0) (fn () => count low + count high)
    in
      count f
    end
end

fun queens n =
  let
    val lines = List.tabulate (n, fn i => i)
    val squares = List.concat (map (fn r => map (fn c => (r, c)) lines) lines)
    fun queen (r, c) = Bdd.var (r * n + c)
    fun attacks (r, c) (r', c') = (r, c) <> (r', c') andalso (r = r' orelse c = c' orelse abs (r - r') = abs (c - c'))
    fun alone square = foldr Bdd.conj (queen square) (map (Bdd.neg o queen) (List.filter (attacks square) squares))
    fun row r = foldl Bdd.disj Bdd.Zero (map (fn c => alone (r, c)) lines)
  in
    Bdd.paths (foldl Bdd.conj Bdd.One (map row lines))
  end

fun addersAgree bits =
  let
    val inputs = List.tabulate (bits, fn i => (Bdd.var (2 * (bits - i)), Bdd.var (2 * (bits - i) + 1)))
    fun adder carryOf =
      #2 (foldl (fn ((a, b), (carry, sums)) => (carryOf (a, b, carry), Bdd.xor (Bdd.xor (a, b), carry) :: sums))
            (Bdd.Zero, []) inputs)
    fun majority (a, b, c) = Bdd.disj (Bdd.conj (a, b), Bdd.disj (Bdd.conj (a, c), Bdd.conj (b, c)))
    fun select (a, b, c) = Bdd.ite (Bdd.xor (a, b), c, a)
  in
    ListPair.allEq (fn (f, g) => Bdd.id f = Bdd.id g) (adder majority, adder select)
  end

val () = app (fn n => (Bdd.reset (); print (Int.toString n ^ " queens: " ^ Int.toString (queens n) ^ "\n"))) [6, 7, 8, 9, 10]
val () = (Bdd.reset (); print ("adders agree: " ^ Bool.toString (addersAgree 2000) ^ "\n"))

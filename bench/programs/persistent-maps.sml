(* A ledger with transactions and snapshots, run over two kinds of persistent map. *)
val transactions = 70000

signature KEY =
sig
  type t
  val compare : t * t -> order
  val hash : t -> word
end

signature MAP =
sig
  type key
  type 'a map
  val empty : 'a map
  val find : 'a map * key -> 'a option
  val insert : 'a map * key * 'a -> 'a map
  val remove : 'a map * key -> 'a map
  val fold : (key * 'a * 'b -> 'b) -> 'b -> 'a map -> 'b
end

functor AvlMap (Key : KEY) :> MAP where type key = Key.t =
struct
  type key = Key.t
  datatype 'a map = Empty | Node of {left : 'a map, key : key, value : 'a, right : 'a map, height : int}

  val empty = Empty
  fun height Empty = 0
    | height (Node {height, ...}) = height
  fun node (l, k, v, r) = Node {left = l, key = k, value = v, right = r, height = 1 + Int.max (height l, height r)}

  fun rotateLeft (l, k, v, Node {left, key, value, right, ...}) = node (node (l, k, v, left), key, value, right)
    | rotateLeft parts = node parts
  fun rotateRight (Node {left, key, value, right, ...}, k, v, r) = node (left, key, value, node (right, k, v, r))
    | rotateRight parts = node parts

  fun straighten (leans, rotate) (tree as Node {left, key, value, right, ...}) =
        if leans (height left, height right) then rotate (left, key, value, right) else tree
    | straighten _ Empty = Empty

  fun balance (l, k, v, r) =
    if height l > height r + 1 then rotateRight (straighten (op <, rotateLeft) l, k, v, r)
    else if height r > height l + 1 then rotateLeft (l, k, v, straighten (op >, rotateRight) r)
    else node (l, k, v, r)

  fun find (Empty, _) = NONE
    | find (Node {left, key, value, right, ...}, k) =
        case Key.compare (k, key) of LESS => find (left, k) | GREATER => find (right, k) | EQUAL => SOME value

  fun insert (Empty, k, v) = node (Empty, k, v, Empty)
    | insert (Node {left, key, value, right, ...}, k, v) =
        case Key.compare (k, key) of
          LESS => balance (insert (left, k, v), key, value, right)
        | GREATER => balance (left, key, value, insert (right, k, v))
        | EQUAL => node (left, k, v, right)

  fun takeLeast Empty = NONE
    | takeLeast (Node {left, key, value, right, ...}) =
        case takeLeast left of
          NONE => SOME (key, value, right)
        | SOME (k, v, left) => SOME (k, v, balance (left, key, value, right))

  fun remove (Empty, _) = Empty
    | remove (Node {left, key, value, right, ...}, k) =
        case Key.compare (k, key) of
          LESS => balance (remove (left, k), key, value, right)
        | GREATER => balance (left, key, value, remove (right, k))
        | EQUAL => (case takeLeast right of NONE => left | SOME (k, v, right) => balance (left, k, v, right))

  fun fold _ total Empty = total
    | fold f total (Node {left, key, value, right, ...}) = fold f (f (key, value, fold f total left)) right
end

functor HashTrie (Key : KEY) :> MAP where type key = Key.t =
struct
  type key = Key.t
  datatype 'a map = Empty | Bucket of word * (key * 'a) list | Branch of 'a map vector

  val empty = Empty
  fun slot (hash, shift) = Word.toInt (Word.andb (Word.>> (hash, shift), 0w7))
  fun matches k (key, _) = Key.compare (k, key) = EQUAL

  fun find (trie, k) =
    let
      val hash = Key.hash k
      fun search (Empty, _) = NONE
        | search (Bucket (_, entries), _) = Option.map #2 (List.find (matches k) entries)
        | search (Branch children, shift) = search (Vector.sub (children, slot (hash, shift)), shift + 0w3)
    in
      search (trie, 0w0)
    end

  (* Replaces the entries for `k` by `added`. *)
  fun change (trie, k, added) =
    let
      val hash = Key.hash k
      fun bucket [] = Empty
        | bucket entries = Bucket (hash, entries)
      fun descend (Empty, _) = bucket added
        | descend (old as Bucket (h, entries), shift) =
            if h = hash then bucket (added @ List.filter (not o matches k) entries)
            else descend (Branch (Vector.tabulate (8, fn i => if i = slot (h, shift) then old else Empty)), shift)
        | descend (Branch children, shift) =
            let val i = slot (hash, shift)
            in Branch (Vector.update (children, i, descend (Vector.sub (children, i), shift + 0w3))) end
    in
      descend (trie, 0w0)
    end

  fun insert (trie, k, v) = change (trie, k, [(k, v)])
  fun remove (trie, k) = change (trie, k, [])

  fun fold _ total Empty = total
    | fold f total (Bucket (_, entries)) = foldl (fn ((k, v), total) => f (k, v, total)) total entries
    | fold f total (Branch children) = Vector.foldl (fn (child, total) => fold f total child) total children
end

functor Ledger (structure Map : MAP val account : int -> Map.key) =
struct
  datatype entry = Open of Map.key * int | Close of Map.key | Transfer of Map.key * Map.key * int

  exception NoAccount
  exception Overdrawn of int

  fun adjust (book, who, amount) =
    case Map.find (book, who) of
      NONE => raise NoAccount
    | SOME {balance, uses} =>
        if balance + amount < 0 then raise Overdrawn (balance + amount)
        else Map.insert (book, who, {balance = balance + amount, uses = uses + 1})

  fun post (Open (who, amount), book) =
        (adjust (book, who, amount) handle NoAccount => Map.insert (book, who, {balance = amount, uses = 0}))
    | post (Close who, book) = Map.remove (book, who)
    | post (Transfer (from, to, amount), book) = adjust (adjust (book, from, ~amount), to, amount)

  fun audit book = Map.fold (fn (_, {balance, uses}, sum) => (sum + balance * 3 + uses) mod 1000003) 0 book

  fun simulate () =
    let
      val accounts = Vector.tabulate (20000, account)
      val state = ref (0w7 : Word32.word)
      fun below n = (state := !state * 0w22695477 + 0w1; Word32.toInt (Word32.>> (!state, 0w10)) mod n)
      fun anyone () = Vector.sub (accounts, below (Vector.length accounts))
      fun entry _ =
        case below 32 of
          0 => Close (anyone ())
        | n => if n < 12 then Open (anyone (), below 500) else Transfer (anyone (), anyone (), below 200)

      (* A transaction that fails leaves the book as it was. *)
      fun run (0, book, snapshots, refused) = (refused, map audit (book :: snapshots))
        | run (n, book, snapshots, refused) =
            let
              val (book, refused) =
                (foldl post book (List.tabulate (1 + below 4, entry)), refused)
                handle NoAccount => (book, refused + 1) | Overdrawn _ => (book, refused + 1)
            in
              run (n - 1, book, if n mod 20000 = 0 then book :: snapshots else snapshots, refused)
            end
      val opened = Vector.foldl (fn (who, book) => post (Open (who, 300), book)) Map.empty accounts
      val (refused, audits) = run (transactions, opened, [], 0)
    in
      print (String.concatWith " " (map Int.toString (refused :: audits)) ^ "\n")
    end
end

structure IntKey = struct type t = int val compare = Int.compare val hash = Word.fromInt end

structure StringKey =
struct
  type t = string
  val compare = String.compare
  val hash = CharVector.foldl (fn (c, h) => Word.andb (h * 0w33 + Word.fromInt (ord c), 0wxFFFFFF)) 0w5381
end

fun named n = "account-" ^ Int.toString (n * 7919 mod 100003)

structure ByNumber = Ledger (structure Map = AvlMap (IntKey) fun account n = n * 7919 mod 100003)
structure ByName = Ledger (structure Map = AvlMap (StringKey) val account = named)
structure ByHash = Ledger (structure Map = HashTrie (StringKey) val account = named)

val () = (ByNumber.simulate (); ByName.simulate (); ByHash.simulate ())

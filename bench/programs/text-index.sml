(* Indexes generated documents, answers queries, corrects spellings and formats a report. *)
val rounds = 4

functor HashTable (type key val hash : key -> word val same : key * key -> bool) :>
sig
  type 'a t
  val new : unit -> 'a t
  val find : 'a t -> key -> 'a option
  val findOrAdd : 'a t -> key * (unit -> 'a) -> 'a
  val toList : 'a t -> (key * 'a) list
end =
struct
  type 'a t = {buckets : (key * 'a) list array ref, count : int ref}

  fun new () = {buckets = ref (Array.array (16, [])), count = ref 0}
  fun slot (buckets, key) = Word.toInt (hash key mod Word.fromInt (Array.length buckets))
  fun toList ({buckets, ...} : 'a t) = Array.foldl List.revAppend [] (!buckets)

  fun link buckets (entry as (key, _)) =
    let val i = slot (buckets, key) in Array.update (buckets, i, entry :: Array.sub (buckets, i)) end

  fun find ({buckets, ...} : 'a t) key =
    Option.map #2 (List.find (fn (other, _) => same (key, other)) (Array.sub (!buckets, slot (!buckets, key))))

  fun grow (table as {buckets, count}) =
    let val larger = Array.array (2 * !count + 1, []) in app (link larger) (toList table); buckets := larger end

  fun findOrAdd (table as {buckets, count}) (key, make) =
    case find table key of
      SOME value => value
    | NONE =>
        let val value = make ()
        in
          if !count > Array.length (!buckets) then grow table else ();
          link (!buckets) (key, value);
          count := !count + 1;
          value
        end
end

val checksum = CharVector.foldl (fn (c, sum) => (sum * 131 + ord c) mod 1000003) 0

structure Words = HashTable (type key = string val hash = Word.fromInt o checksum val same = op = : key * key -> bool)

fun sortBy _ [] = []
  | sortBy compare items =
      let
        val pivot = List.nth (items, length items div 2)
        fun having order = List.filter (fn item => compare (item, pivot) = order) items
      in
        sortBy compare (having LESS) @ having EQUAL @ sortBy compare (having GREATER)
      end

fun take (items, n) = List.take (items, n) handle Subscript => items

structure Corpus =
struct
  val seed = ref 42
  fun below n = (seed := (!seed * 2011 + 7) mod 999983; !seed mod n)
  fun oneOf choices = Vector.sub (choices, below (Vector.length choices))

  val syllables = Vector.fromList (String.fields Char.isSpace "ba con de fi gra hu in jo ka lum mer no or pli qua ro sta tu ver wy")
  val endings = Vector.fromList ["", "", "", "s", "ed", "ing", "ly"]
  val marks = Vector.fromList [".", ".", "?", "!", ";"]
  val stems = Vector.tabulate (6000, fn _ => concat (List.tabulate (1 + below 4, fn _ => oneOf syllables)))

  fun word _ = Vector.sub (stems, below (1 + below (Vector.length stems))) ^ oneOf endings
  fun capitalise s = str (Char.toUpper (String.sub (s, 0))) ^ String.extract (s, 1, NONE)
  fun sentence _ = capitalise (String.concatWith " " (List.tabulate (3 + below 12, word))) ^ oneOf marks
  fun document _ = String.concatWith " " (List.tabulate (10 + below 30, sentence))
end

structure Index =
struct
  type entry = {count : int ref, documents : int list ref}

  fun stem word =
    case List.find (fn suffix => size word > size suffix + 1 andalso String.isSuffix suffix word) ["ing", "ed", "ly", "s"] of
      SOME suffix => substring (word, 0, size word - size suffix)
    | NONE => word

  fun terms text =
    map (stem o String.map Char.toLower o Substring.string) (Substring.tokens (not o Char.isAlpha) (Substring.full text))

  fun build documents =
    let
      val index : entry Words.t = Words.new ()
      fun note id term =
        let val {count, documents} = Words.findOrAdd index (term, fn () => {count = ref 0, documents = ref []})
        in
          count := !count + 1;
          case !documents of
            latest :: _ => if latest = id then () else documents := id :: !documents
          | [] => documents := [id]
        end
    in
      Vector.appi (fn (id, text) => app (note id) (terms text)) documents;
      index
    end

  fun intersect (xs as x :: xs', ys as y :: ys') =
        (case Int.compare (x, y) of
           EQUAL => x :: intersect (xs', ys')
         | GREATER => intersect (xs', ys)
         | LESS => intersect (xs, ys'))
    | intersect _ = []

  fun search (index : entry Words.t) query =
    case map (fn term => case Words.find index term of SOME e => !(#documents e) | NONE => []) (terms query) of
      [] => []
    | first :: rest => foldl intersect first rest

  fun byFrequency (index : entry Words.t) =
    sortBy (fn ((a, m), (b, n)) => case Int.compare (n, m) of EQUAL => String.compare (a, b) | order => order)
      (map (fn (term, {count, ...}) => (term, !count)) (Words.toList index))
end

fun editDistance (a, b) =
  let
    val row = Array.tabulate (size b + 1, fn j => j)
    fun advance (i, c) =
      let
        fun cell (j, d, diagonal) =
          let
            val above = Array.sub (row, j + 1)
            val replace = if c = d then diagonal else diagonal + 1
          in
            Array.update (row, j + 1, Int.min (replace, 1 + Int.min (above, Array.sub (row, j))));
            above
          end
      in
        Array.update (row, 0, i + 1);
        ignore (CharVector.foldli cell i b)
      end
  in
    CharVector.appi advance a;
    Array.sub (row, size b)
  end

fun correct vocabulary typed =
  let fun closer (word, best as (_, least)) = let val d = editDistance (typed, word) in if d < least then (word, d) else best end
  in #1 (foldl closer (typed, size typed) vocabulary) end

fun justify width text =
  let
    fun pad ([], _) = []
      | pad ([word], _) = [word, "\n"]
      | pad (word :: rest, spare) =
          let val extra = spare div length rest
          in StringCvt.padRight #" " (size word + 1 + extra) word :: pad (rest, spare - extra) end
    fun fill ([], line, _) = [String.concatWith " " (rev line)]
      | fill (word :: rest, line, used) =
          if used + size word > width andalso not (null line) then
            concat (pad (rev line, width + 1 - used)) :: fill (word :: rest, [], 0)
          else fill (rest, word :: line, used + size word + 1)
  in
    concat (fill (String.tokens Char.isSpace text, [], 0))
  end

fun report _ =
  let
    val documents = Vector.tabulate (1000, Corpus.document)
    val index = Index.build documents
    val ranked = Index.byFrequency index
    val hits = List.tabulate (5000, fn _ => length (Index.search index (Corpus.word () ^ " " ^ Corpus.word ())))
    val typos = List.tabulate (40, fn _ => String.map (fn #"o" => #"u" | c => c) (Corpus.word ()))
    val layout = Vector.foldl (fn (text, sum) => (sum + checksum (justify 72 text)) mod 1000003) 0 documents
    fun column (term, count) = StringCvt.padLeft #" " 8 term ^ StringCvt.padLeft #"." 7 (Int.toString count)
  in
    concat (map column (take (ranked, 3)))
    ^ concat (map (fn n => " " ^ Int.toString n)
        [length ranked, foldl op + 0 hits, checksum (concat (map (correct (map #1 ranked)) typos)), layout])
    ^ "\n"
  end

val () = app print (List.tabulate (rounds, report))

(* Each operation against its meaning on lists, for every kind of sequence and sizes around the block boundaries. *)
(* workers: 1 2 8 *)
(* stress: false *)
val checks = ref 0
fun check name holds = if holds then checks := !checks + 1 else print ("wrong: " ^ name ^ "\n")
fun same name (s, list) = check name (Seq.toList s = list)

fun scramble i = (i * 7919 + 13) mod 1009
fun even x = x mod 2 = 0
fun numbered list = ListPair.zip (List.tabulate (length list, fn i => i), list)
fun byResidue (a, b) = Int.compare (a mod 10, b mod 10)
fun residues list = List.filter (not o null) (List.tabulate (10, fn r => List.filter (fn x => x mod 10 = r) list))

(* Composing affine maps is associative but not commutative. *)
fun compose ((a, b), (c, d)) = (a * c mod 10007, (b * c + d) mod 10007)
fun affine x = (x + 1, x mod 17)

fun agree (s, list) =
  let
    val n = length list
    val third = n div 3
    val prefixes = foldl (fn (x, sums) => compose (hd sums, affine x) :: sums) [(1, 0)] list
    val (exclusive, total) = Seq.scan compose (1, 0) (Seq.map affine s)
    val (yes, no) = Seq.partition even s
    val (front, back) = (Seq.take (s, third), Seq.drop (s, third))
    val seen = Array.array (n, ~1)
    val latest = Array.fromList list
  in
    same "toList" (s, list);
    check "length" (Seq.length s = n andalso Seq.isEmpty s = null list);
    check "sub" (List.all (fn (i, x) => Seq.sub (s, i) = x) (numbered list));
    check "toVector" (Seq.toVector s = Vector.fromList list);
    same "toArray" (Seq.fromArray (Seq.toArray s), list);
    same "force" (Seq.force s, list);
    same "map" (Seq.map Int.toString s, map Int.toString list);
    same "mapi" (Seq.mapi (fn pair => pair) s, numbered list);
    same "filter" (Seq.filter even s, List.filter even list);
    same "mapPartial" (Seq.mapPartial (fn x => if even x then SOME [x] else NONE) s, map (fn x => [x]) (List.filter even list));
    same "zip" (Seq.zip (back, s), ListPair.zip (List.drop (list, third), list));
    same "unzip" (#2 (Seq.unzip (Seq.zip (s, Seq.rev s))), rev list);
    same "slice" (Seq.slice (back, third, SOME third), List.take (List.drop (list, 2 * third), third));
    same "append" (Seq.append (back, front), List.drop (list, third) @ List.take (list, third));
    same "flatten" (Seq.flatten (Seq.fromList [s, Seq.empty (), Seq.singleton 5, s]), list @ 5 :: list);
    same "flatMap" (Seq.flatMap (fn x => Seq.range (0, x mod 4)) s, List.concat (map (fn x => List.tabulate (x mod 4, fn i => i)) list));
    check "partition" ((Seq.toList yes, Seq.toList no) = List.partition even list);
    check "reduce" (Seq.reduce compose (1, 0) (Seq.map affine s) = hd prefixes);
    check "scan" (total :: rev (Seq.toList exclusive) = prefixes);
    same "scanInclusive" (Seq.scanInclusive compose (1, 0) (Seq.map affine s), tl (rev prefixes));
    check "count" (Seq.count even s = length (List.filter even list));
    check "find" (Seq.find (fn x => x > 1000) s = List.find (fn x => x > 1000) list);
    check "exists" (Seq.exists (fn x => x = 4) s = List.exists (fn x => x = 4) list);
    check "all" (Seq.all (fn x => x < 1005) s = List.all (fn x => x < 1005) list);
    check "foldl" (Seq.foldl op :: [] s = rev list);
    Seq.appi (fn (i, x) => Array.update (seen, i, x)) s;
    same "appi" (Seq.fromArray seen, list);
    same "sort" (Seq.sort byResidue s, List.concat (residues list));
    same "sort of boxes" (Seq.sort (fn (a, b) => byResidue (hd a, hd b)) (Seq.map (fn x => [x]) s), map (fn x => [x]) (List.concat (residues list)));
    same "merge" (Seq.merge byResidue (Seq.sort byResidue front, Seq.sort byResidue back), List.concat (residues list));
    same "distinct" (Seq.distinct byResidue s, map hd (residues list));
    same "groupBy" (Seq.map (fn (key, group) => (key, Seq.toList group)) (Seq.groupBy Int.compare (fn x => x mod 10) s),
                    map (fn group => (hd group mod 10, group)) (residues list));
    app (fn (i, x) => Array.update (latest, x mod n, i)) (numbered list);
    same "inject" (Seq.inject (s, Seq.mapi (fn (i, x) => (x mod n, i)) s), Array.foldr op :: [] latest)
  end

fun ofSize n =
  let
    val list = List.tabulate (n, scramble)
    val view = Seq.map scramble (Seq.range (0, n))
    fun without (k, s) = Seq.filter (fn x => x mod k <> 0) s
  in
    app agree
      [ (Seq.tabulate (n, scramble), list)
      , (Seq.drop (Seq.fromList (0 :: list), 1), list)
      , (view, list)
      , (without (3, view), List.filter (fn x => x mod 3 <> 0) list)
      , (foldl without view [3, 5, 7], List.filter (fn x => List.all (fn k => x mod k <> 0) [3, 5, 7]) list) ]
  end

val () = app ofSize [0, 1, 2, 6, 7, 15, 16, 17, 64, 255, 1000, 4097, 9001]
val () = print (Int.toString (!checks) ^ " checks\n")

(* Matches whose decision trees share arms, backtrack, or switch on texts and big integers. *)
fun say s = print (s ^ "\n")

(* Each rule tests its own pair of columns, so a plain decision tree doubles with every rule. *)
fun pairs (true, true, _, _, _, _, _, _, _, _, _, _, _, _, _, _) = 1
  | pairs (_, _, true, true, _, _, _, _, _, _, _, _, _, _, _, _) = 2
  | pairs (_, _, _, _, true, true, _, _, _, _, _, _, _, _, _, _) = 3
  | pairs (_, _, _, _, _, _, true, true, _, _, _, _, _, _, _, _) = 4
  | pairs (_, _, _, _, _, _, _, _, true, true, _, _, _, _, _, _) = 5
  | pairs (_, _, _, _, _, _, _, _, _, _, true, true, _, _, _, _) = 6
  | pairs (_, _, _, _, _, _, _, _, _, _, _, _, true, true, _, _) = 7
  | pairs (_, _, _, _, _, _, _, _, _, _, _, _, _, _, true, true) = 8
  | pairs _ = 0
fun bits n =
  let fun b i = Word.andb (Word.>> (Word.fromInt n, i), 0w1) = 0w1
  in (b 0w0, b 0w1, b 0w2, b 0w3, b 0w4, b 0w5, b 0w6, b 0w7,
      b 0w8, b 0w9, b 0w10, b 0w11, b 0w12, b 0w13, b 0w14, b 0w15) end
fun expected (n, rule) = if n = 0 then 0 else if n mod 4 = 3 then rule else expected (n div 4, rule + 1)
val () = say (Bool.toString (List.all (fn n => pairs (bits n) = expected (n, 1)) (List.tabulate (65536, fn n => n))))

fun word "" = 0 | word "a" = 1 | word "ab" = 2 | word "ac" = 3 | word "prefix-one" = 4
  | word "prefix-two" = 5 | word "prefix-ten" = 6 | word "\255\000" = 7 | word "lonely!" = 8 | word _ = 9
val () = say (concat (map (Int.toString o word)
  ["", "a", "b", "ab", "ac", "bc", "prefix-one", "prefix-two", "prefix-ten", "prefiX-ten", "prefix-tan",
   "\255\000", "lonely!", "lonely?"]))

fun big (0 : IntInf.int) = "zero" | big ~1 = "minus" | big 4611686018427387903 = "edge"
  | big 4611686018427387904 = "past" | big 100000000000000000000 = "huge" | big _ = "other"
val () = say (String.concatWith " " (map big
  [0, ~1, IntInf.pow (2, 62) - 1, IntInf.pow (2, 62), IntInf.pow (10, 20), IntInf.pow (10, 21), 5]))

fun lists ([], _) = "a" | lists (_, []) = "b" | lists ([x], [y]) = x ^ y
  | lists (all as x :: _, [_, y]) = Int.toString (length all) ^ x ^ y | lists (_, y :: _) = y
val () = say (String.concatWith " " (map lists
  [([], []), (["p"], []), (["p"], ["q"]), (["p"], ["q", "r"]), (["p", "s"], ["q"])]))

fun whole (a, b) = case (a, b) of (0, _) => (b, b) | (_, 0) => (a, a) | both => both
val () = say (concat (map (fn p => Int.toString (op- (whole p))) [(0, 1), (1, 0), (5, 3)]))

fun fields ({b = ref (SOME n), ...} : {a : int, b : int option ref, 2 : char}) = n
  | fields {2 = #"x", a, ...} = a
  | fields {a = ~1, ...} = 0
val () = say (concat (map (fn r => Int.toString (fields r) handle Match => "Match")
  [{a = 1, b = ref (SOME 2), 2 = #"x"}, {2 = #"x", a = 1, b = ref NONE},
   {a = ~1, b = ref NONE, 2 = #"y"}, {a = 1, b = ref NONE, 2 = #"y"}]))

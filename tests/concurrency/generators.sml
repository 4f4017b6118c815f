(* Generators compose, stop early, and can be read one element at a time. *)
structure G = Generator
fun show source = print (String.concatWith " " (map Int.toString (G.toList source)) ^ "\n")

datatype tree = Leaf | Node of tree * int * tree
fun build (lo, hi) = if lo >= hi then Leaf else let val m = (lo + hi) div 2 in Node (build (lo, m), m, build (m + 1, hi)) end
fun inOrder tree =
  G.make (fn yield => let fun walk Leaf = () | walk (Node (l, x, r)) = (walk l; yield x; walk r) in walk tree end)

val naturals = G.iterate (fn n => n + 1) 0
val () = show (G.take 5 (G.filter (fn n => n mod 2 = 1) (G.map (fn n => n * n) naturals)))
val () = show (G.append (G.take 2 (G.take 3 naturals), G.takeWhile (fn n => n < 2) naturals))
val () = show (G.concatMap (fn n => G.range (0, n)) (G.fromList [1, 0, 3]))
val () = show (G.map (op * ) (G.zip (naturals, inOrder (build (10, 14)))))
val () = show (G.take 0 naturals)

val next = G.reader (inOrder (build (1, 3)))
val () = print (String.concatWith " " (List.tabulate (4, fn _ => getOpt (Option.map Int.toString (next ()), "end"))) ^ "\n")

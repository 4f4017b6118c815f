fun list n = List.tabulate (n, fn i => i * 7 mod 101)
val () = measureSizes "List.tabulate" same (hd o list)
val () = measureSizes "List.length" list length
val () = measureSizes "List.nth" (fn n => (list n, n - 1)) List.nth
val () = measureSizes "List.take" (fn n => (list n, n - 1)) (List.last o List.take)
val () = measureSizes "List.map" list (List.last o map (fn x => x + 1))
val () = measureSizes "List.mapPartial" list (List.last o List.mapPartial (fn x => if x > 30 then SOME (x - 1) else NONE))
val () = measureSizes "List.filter" list (List.last o List.filter (fn x => x > 30))
val () = measureSizes "List.partition" list (fn l => let val (a, b) = List.partition (fn x => x > 30) l in hd a + hd b end)
val () = measureSizes "List.append" list (fn l => List.last (l @ [1]))
val () = measureSizes "List.concat" list (fn l => List.last (List.concat [l, l, l]))
val () = measureSizes "List.rev" list (List.last o rev)
val () = measureSizes "List.foldl" list (foldl op+ 0)
val () = measureSizes "List.foldr" list (foldr op- 0)
val () = measureSizes "List.exists" list (count o List.exists (fn x => x > 200))
val () = measureSizes "List.collate" (twice list) (fn p => count (List.collate Int.compare p = EQUAL))
val () = measureSizes "ListPair.zip" (twice list) (#2 o List.last o ListPair.zip)
val () = measureSizes "ListPair.unzip" (ListPair.zip o twice list) (fn l => let val (a, b) = ListPair.unzip l in hd a + List.last b end)
val () = measureSizes "ListPair.foldr" (twice list) (ListPair.foldr (fn (x, y, sum) => x * y - sum) 0)

datatype tree = Leaf | Node of tree * int * string * tree
fun tree n = if n = 0 then Leaf else Node (tree (n div 2), n, Int.toString n, tree ((n - 1) div 2))
val () = measureSizes "equal.list" (twice list) (count o op=)
val () = measureSizes "equal.tree" (twice tree) (count o op=)
val () = measureSizes "equal.shared" (fn n => let val t = tree n in (Node (t, 0, "", t), Node (t, 0, "", t)) end) (count o op=)
val () = measureSizes "equal.records" (twice (map (fn x => {key = x, value = SOME (x + 1)}) o list)) (count o op=)

exception Stop of int
fun descend [] = raise Stop 1
  | descend (x :: rest) = x + descend rest
fun relay [] = raise Stop 1
  | relay (x :: rest) = x + relay rest handle Subscript => 0
fun find l = let exception Found of int in (app (fn x => if x > 90 then raise Found x else ()) l; 0) handle Found x => x end
val failures = Vector.fromList [Fail "no", Subscript, Stop 1, Div]
val () = measureSizes "exception.near" list (foldl (fn (x, n) => n + (List.nth ([1], x) handle Subscript => 2)) 0)
val () = measureSizes "exception.deep" list (fn l => descend l handle Stop n => n)
val () = measureSizes "exception.relayed" list (fn l => relay l handle Stop n => n)
val () = measureAt [16] "exception.local" list find
val () = measure "exception.overflow" (fn i => i * 0x20000000000000 * 4 handle Overflow => 1)
val () = measure "exnName" (fn i => size (exnName (Vector.sub (failures, i mod 4))))
val () = measure "exnMessage" (fn i => size (exnMessage (Vector.sub (failures, i mod 4))))

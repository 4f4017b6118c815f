(* Reads the labels of a tree one at a time, from a walk that is suspended in between. *)
datatype tree = Leaf | Node of tree * int * tree
fun build 0 = Leaf
  | build depth = let val child = build (depth - 1) in Node (child, depth, child) end
fun walk _ Leaf = ()
  | walk yield (Node (left, label, right)) = (walk yield left; yield label; walk yield right)
val next = Generator.reader (Generator.make (fn yield => walk yield (build 24)))
fun sum total = case next () of NONE => total | SOME label => sum (total + label)
val () = print (Int.toString (sum 0) ^ "\n")

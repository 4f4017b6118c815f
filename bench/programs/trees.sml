(* The collector: trees of many lifetimes are built and dropped beside one that stays. *)
val rounds = 50

datatype tree = Leaf | Node of tree * int * tree

fun build (0, _) = Leaf
  | build (depth, label) = Node (build (depth - 1, 2 * label), label mod 7, build (depth - 1, 2 * label + 1))

fun sum Leaf = 0
  | sum (Node (left, label, right)) = sum left + label + sum right

fun churn (_, 0, total) = total
  | churn (depth, count, total) = churn (depth, count - 1, total + sum (build (depth, count)))

fun main () =
  let
    val lasting = build (20, 1)
    fun report (depth, count) =
      print (Int.toString depth ^ ": " ^ Int.toString (churn (depth, count * rounds, 0)) ^ "\n")
  in
    app report [(6, 4096), (10, 256), (14, 16), (18, 1)];
    print (Int.toString (sum lasting) ^ "\n")
  end

val () = main ()

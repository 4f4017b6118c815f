(* Every index runs once and results join in order, whatever the grain and the bounds. *)
(* stress: false *)
fun covers grain (lo, hi) =
  let val runs = Array.array (Int.max (0, hi - lo), 0)
  in
    ForkJoin.parfor grain (lo, hi) (fn i => ignore (MLton.Parallel.arrayFetchAndAdd (runs, i - lo) 1));
    Array.all (fn count => count = 1) runs
  end

fun inOrder (lo, hi) =
  ForkJoin.pareduce (lo, hi) [] op :: (fn (left, right) => right @ left)
  = List.tabulate (Int.max (0, hi - lo), fn k => hi - 1 - k)

val (least, most) = (valOf Int.minInt, valOf Int.maxInt)
val ranges = [(0, 0), (5, 3), (0, 1), (~7, 10), (0, 100000), (most - 3000, most), (least, least + 3000)]
val () = print (Bool.toString (List.all (fn grain => List.all (covers grain) ranges) [least, 0, 1, 2, 1000, most]) ^ "\n")
val () = print (Bool.toString (List.all inOrder ranges) ^ "\n")

exception Stop
val () = ForkJoin.parfor 1 (most, least) (fn _ => raise Stop)
val () = ForkJoin.parfor most (least, most) (fn _ => raise Stop) handle Stop => print "stopped\n"

(* Parallel loops visit each index once, combine in order, and raise the exception of the lowest index. *)
fun say xs = print (String.concatWith " " xs ^ "\n")

fun visitsOnce loop n =
  let val visits = Array.array (n, 0)
  in
    loop (~3, n - 3) (fn i => ignore (MLton.Parallel.arrayFetchAndAdd (visits, i + 3) 1));
    Array.all (fn count => count = 1) visits
  end

val loops = ForkJoin.parform :: map ForkJoin.parfor [0, 1, 7, 100000]
val () = say (map (fn loop => Bool.toString (List.all (visitsOnce loop) [0, 1, 2, 3, 100, 300001])) loops)
val () = ForkJoin.parform (5, 2) (fn _ => say ["visited an empty range"])

val inOrder = ForkJoin.reducem op ^ "" (0, 3000) Int.toString
val () = say [Bool.toString (inOrder = concat (List.tabulate (3000, Int.toString)))]
val () = say [Int.toString (ForkJoin.pareduce (0, 1000000) 0 (fn (i, sum) => sum + i mod 7) op +)]

exception At of int
fun slowly 0 = ()
  | slowly n = (ignore (List.tabulate (100, fn i => i)); slowly (n - 1))
val () =
  ForkJoin.parform (0, 400) (fn i => if i < 150 then slowly 200 else raise At i) handle At i => say [Int.toString i]
val () =
  ignore (ForkJoin.par (fn () => (slowly 20000; raise At 1), fn () => raise At 2)) handle At i => say [Int.toString i]
val () = ignore (ForkJoin.alloc ~1 : int array) handle Size => say ["Size"]

(* Thieves meet later failures long before the first is reached. *)
(* stress: false *)
exception At of int
val n = 200000
fun spin (k, x) = if k = 0 then x else spin (k - 1, (x * 31 + k) mod 1000003)
fun risky i = if i >= 30000 then raise At i else spin (20, i)
val indices = Seq.range (0, n)
val view = Seq.map risky indices

fun show name f = print (name ^ ": " ^ ((ignore (f ()); "none") handle At i => Int.toString i) ^ "\n")
val () = show "parfor" (fn () => ForkJoin.parfor 10 (0, n) (ignore o risky))
val () = show "reducem" (fn () => ForkJoin.reducem Int.max 0 (0, n) risky)
val () = show "tabulate" (fn () => Seq.tabulate (n, risky))
val () = show "force" (fn () => Seq.force view)
val () = show "reduce" (fn () => Seq.reduce Int.max 0 view)
val () = show "scan" (fn () => Seq.scan Int.max 0 view)
val () = show "filter" (fn () => Seq.length (Seq.filter (fn i => risky i > 0) indices))
val () = show "flatMap" (fn () => Seq.flatMap (fn i => Seq.map risky (Seq.range (1000 * i, 1000 * i + 1000))) (Seq.range (0, 200)))
val () = show "groupBy" (fn () => Seq.groupBy Int.compare risky indices)
val () = show "find that fails" (fn () => Seq.find (fn x => x < 0) view)
val () = show "find that ends first" (fn () => Seq.find (fn i => risky i >= 0 andalso i = 29999) indices)
val () = show "a view that nobody reads" (fn () => Seq.length view)

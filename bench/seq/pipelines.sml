(* Fused pipelines, a scan, and nested work of very uneven size. *)
fun show n = print (Int.toString n ^ "\n")
fun hash i = Word.toInt (Word.>> (Word.fromInt i * 0wx9E3779B97F4A7C15, 0w44))

val () = show (Seq.reduce op + 0 (Seq.map (fn x => x div 7) (Seq.filter (fn x => x < 1000000) (Seq.map hash (Seq.range (0, 200000000))))))

val xs = Seq.tabulate (2000000, fn i => real (hash i) / 1048576.0)
fun correlation lag = Seq.reduce op + 0.0 (Seq.zipWith op * (xs, Seq.drop (xs, lag)))
val () = show (round (Seq.reduce op + 0.0 (Seq.map correlation (Seq.range (0, 100)))))

fun deepest shift = Seq.reduce Int.max 0 (Seq.scanInclusive op + 0 (Seq.map (fn i => hash (i * i + shift) mod 3 - 1) (Seq.range (0, 2000000))))
val () = show (Seq.foldl (fn (shift, sum) => sum + deepest shift) 0 (Seq.range (0, 20)))

(* The first row holds a tenth of the work. *)
fun row r = Seq.count (fn c => hash (r + c) mod 5 = 0) (Seq.range (0, 10000000 div r))
val () = show (Seq.reduce op + 0 (Seq.map row (Seq.range (1, 20000))))

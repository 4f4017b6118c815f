(* Splits a text into words, groups their positions, and ranks them by frequency. *)
fun hash i = Word.toInt (Word.>> (Word.fromInt i * Word.fromInt i * 0wx9E3779B97F4A7C15, 0w44))
val text = Seq.toVector (Seq.tabulate (8000000, fn i => if hash i mod 5 = 0 then #" " else chr (97 + hash i div 5 mod 7)))

fun isLetter i = i >= 0 andalso i < size text andalso Char.isAlpha (String.sub (text, i))
fun positions wanted = Seq.filter wanted (Seq.range (0, size text + 1))
val starts = positions (fn i => isLetter i andalso not (isLetter (i - 1)))
val stops = positions (fn i => isLetter (i - 1) andalso not (isLetter i))

val groups = Seq.groupBy String.compare (fn (i, j) => substring (text, i, j - i)) (Seq.zip (starts, stops))
val ranked = Seq.sort (fn ((_, m), (_, n)) => Int.compare (n, m)) (Seq.map (fn (word, uses) => (word, Seq.length uses)) groups)

val () = print (Int.toString (Seq.length starts) ^ " words, " ^ Int.toString (Seq.length groups) ^ " distinct\n")
val () = List.app (fn (word, count) => print (word ^ " " ^ Int.toString count ^ "\n")) (Seq.toList (Seq.take (ranked, 10)))

(* Whatever a library function is building when its argument returns twice, each return gets a result of its own. *)
(* workers: 1 2 8 *)
val flip : (unit, int) Effect.effect = Effect.new ()
fun bit _ = Effect.perform flip ()
fun letter _ = chr (ord #"0" + bit ())
fun both body =
  Effect.try [Effect.on flip (fn ((), k) => Effect.resume (k, 0) @ Effect.resume (k, 1))] (fn () => [body ()])

fun digits list = concat (map Int.toString list)
fun ofVector v = digits (Vector.foldr op :: [] v)
fun ofArray a = ofVector (Array.vector a)
fun ofGrid grid = digits (rev (Array2.fold Array2.RowMajor op :: [] grid))
fun check (name, show, body) =
  print (name ^ ": " ^ (String.concatWith " " (map show (both body)) handle Effect.Unhandled => "Unhandled") ^ "\n")
fun same text : string = text

val () = check ("List.tabulate", digits, fn () => List.tabulate (2, bit))
val () = check ("List.map", digits, fn () => map bit [(), ()])
val () = check ("List.filter", digits, fn () => List.filter (fn x => bit x = 1) [7, 8])
val () = check ("ListPair.map", digits, fn () => ListPair.map bit ([1, 2], [3, 4]))
val () = check ("Vector.tabulate", ofVector, fn () => Vector.tabulate (2, bit))
val () = check ("Vector.mapi", ofVector, fn () => Vector.mapi bit (vector [1, 2]))
val () = check ("MLton.Vector.unfoldi", ofVector o #1, fn () => MLton.Vector.unfoldi (2, 0, fn (_, n) => (n + bit (), n)))
val () = check ("Array.tabulate", ofArray, fn () => Array.tabulate (2, bit))
val () = check ("changed at once", ofArray, fn () => let val a = Array.tabulate (2, bit) in Array.modify (fn x => x + 1) a; a end)
val () = check ("MLton.Array.unfoldi", ofArray o #1, fn () => MLton.Array.unfoldi (2, 0, fn (_, n) => (n + bit (), n + 1)))
val () = check ("CharArray.tabulate", CharArray.vector, fn () => CharArray.tabulate (2, letter))
val () = check ("String.map", same, fn () => String.map letter "ab")
val () = check ("String.translate", same, fn () => String.translate (str o letter) "ab")
val () = check ("String.fields", String.concatWith "|", fn () => String.fields (fn c => c <> #"b" andalso bit () = 1) "abc")
val () = app (fn order => check ("Array2.tabulate", ofGrid, fn () =>
  Array2.tabulate order (2, 3, fn (i, j) => if i + j = 1 then bit () else 3 * i + j))) [Array2.RowMajor, Array2.ColMajor]

(* The body of a parallel loop has no handlers, however short the loop is. *)
val pair = Seq.fromList [1, 2]
fun either _ = if bit () = 0 then LESS else GREATER
val ofSeq = digits o Seq.toList
val () = check ("Seq.tabulate", ofSeq, fn () => Seq.tabulate (1, bit))
val () = check ("Seq.map", ofSeq, fn () => Seq.force (Seq.map bit pair))
val () = check ("Seq.filter", ofSeq, fn () => Seq.force (Seq.filter (fn x => bit x = 1) pair))
val () = check ("Seq.scan", ofSeq, fn () => Seq.scanInclusive bit 0 pair)
val () = check ("Seq.sort", ofSeq, fn () => Seq.sort either pair)
val () = check ("Seq.merge", ofSeq, fn () => Seq.merge either (pair, pair))

val again = ref NONE
val returns = ref 0
val built = Seq.tabulate (1, fn i => MLton.Cont.callcc (fn k => (again := SOME k; i)))
val () = returns := !returns + 1
val () = MLton.Cont.throw (valOf (!again), 5) handle Continuation.CrossesFork => print "CrossesFork\n"
val () = print (ofSeq built ^ " after " ^ Int.toString (!returns) ^ " return\n")

(* The functions of PArray, and ranges at the ends of int. *)
fun say s = print (s ^ "\n")
val ints = PArray.toString Int.toString ","
val rows = PArray.toString ints ","
val (least, most) = (valOf Int.minInt, valOf Int.maxInt)

val () = say (ints [| x - most | x in [| most - 2 to most |] |])
val () = say (ints [| x - least | x in [| least + 1 to least by ~1 |] |])
val () = say (ints [| Int.sign x | x in [| least to most by most |] |])
val () = say (ints [| Int.sign x | x in [| most to least by least |] |])
val () = say (Int.toString (PArray.length [| least to most |]) handle Size => "Size")

val table = PArray.tab2D ((1, 2, 1), (30, 10, ~10), op +)
val () = say (rows table)
val () = say (rows (PArray.mapSP (~, table)))
val () = say (ints (PArray.segreduce (op +, 0, table)))
val () = say (ints (PArray.filter (fn x => x > 20) (PArray.flatten table)))
val () = say (ints (PArray.tabFromToStep (1, 5, 2, fn i => i * i)))
val one = (1, 2, 1)
val () = say (ints (PArray.tab5D (one, one, one, one, one, fn (a, b, c, d, e) => a + b + c + d + 10 * e) ! 1 ! 0 ! 1 ! 1))
val () = say (ints (PArray.tab (~1, fn i => i)) handle Size => "Size")

(* An element is computed once, however often it is read. *)
val runs = ref 0
val once = [| (runs := !runs + 1; x) | x in PArray.fromList [5] |]
val () = PArray.app (say o Int.toString) [| (once ! 0) + (once ! 0), Seq.reduce op + 0 once |]
val () = say (Int.toString (!runs))

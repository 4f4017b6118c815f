(* How often a view's function runs. *)
(* workers: 1 2 8 *)
(* stress: false *)
val calls = ref 0
fun counted x = (ignore (MLton.Parallel.fetchAndAdd calls 1); x)
fun show name f = (calls := 0; ignore (f ()); print (name ^ ": " ^ Int.toString (!calls) ^ "\n"))
val view = Seq.map counted (Seq.range (0, 10000))
fun even x = x mod 2 = 0

val () = show "twice reduced" (fn () => Seq.reduce op + 0 view + Seq.reduce op + 0 view)
val () = show "forced" (fn () => let val s = Seq.force view in Seq.reduce op + 0 s + Seq.reduce op + 0 s end)
val () = show "scan" (fn () => Seq.scan op + 0 view)
val () = show "partition" (fn () => Seq.partition even view)
val () = show "sort" (fn () => Seq.sort Int.compare view)
val () = show "keys" (fn () => Seq.groupBy Int.compare counted (Seq.range (0, 10000)))
val () = show "indexed filter" (fn () => let val s = Seq.filter even view in Seq.length s + Seq.sub (s, 7) + Seq.sub (s, 9) end)

(* A recursion on filters, with no `force`, stays near n log n. *)
fun quicksort s =
  if Seq.length s <= 1 then s
  else
    let
      val pivot = Seq.sub (s, Seq.length s div 2)
      fun side order = Seq.filter (fn x => Int.compare (counted x, pivot) = order) s
    in
      Seq.flatten (Seq.fromList [quicksort (side LESS), side EQUAL, quicksort (side GREATER)])
    end

val () = calls := 0
val sorted = quicksort (Seq.rev (Seq.range (0, 4096)))
val () = print (Bool.toString (Seq.toList sorted = List.tabulate (4096, fn i => i) andalso !calls < 20 * 4096 * 12) ^ "\n")

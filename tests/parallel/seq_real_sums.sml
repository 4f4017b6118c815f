(* The grouping of a sum follows from the length alone, so every bit is the same on any number of workers. *)
(* workers: 1 2 3 8 *)
(* stress: false *)
fun term i = (if i mod 3 = 0 then ~1E9 else 1.0) / real (i + 1)
val terms = Seq.map term (Seq.range (0, 500000))

fun stable name f =
  let val first = f ()
  in
    print (name ^ " " ^ Real.fmt StringCvt.EXACT first);
    print (if List.all (fn () => Real.== (f (), first)) (List.tabulate (5, ignore)) then "\n" else " varies\n")
  end

val small = Seq.filter (fn x => x > 0.0) terms
val () = stable "sum" (fn () => Seq.reduce op + 0.0 terms)
val () = stable "stored sum" (fn () => Seq.reduce op + 0.0 (Seq.force terms))
val () = stable "filtered sum" (fn () => Seq.reduce op + 0.0 small before ignore (Seq.length small))
val () = stable "scan" (fn () => #2 (Seq.scan op + 0.0 terms))
val () = stable "sum of prefixes" (fn () => Seq.reduce op + 0.0 (Seq.scanInclusive op + 0.0 terms))

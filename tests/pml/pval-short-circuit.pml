(* A pval is cancelled by any turn away from its uses, before the scope ends. *)
(* stress: false *)
exception E
fun say s = print (s ^ "\n")
fun slow n = if n < 2 then n else slow (n - 1) + slow (n - 2)
val ticks = ref 0w0
fun tick () : bool = (ticks := !ticks + 0w1; tick ())
(* Returns only once nothing is ticking. *)
fun settle label =
  let val seen = !ticks
  in OS.Process.sleep (Time.fromMilliseconds 10); if !ticks = seen then say label else settle label end
fun yes () = slow 25 > 0

val () = let pval x = tick () in ignore (yes () orelse x); settle "orelse" end
val () = let pval x = tick () in ignore (yes () handle E => x); settle "unused handler" end
val () = let pval x = tick () in ignore (yes () andalso raise E; x) handle E => settle "handler" end
val () = let pval x = tick () in while not (yes ()) do ignore x; settle "loop" end
val () = let pval x = tick () in ignore [| x | _ in [| 1 to slow 25 - 75025 |] |]; settle "empty array" end
val () = let pval x = tick () in pcase yes () of true => settle "pcase" | false => ignore x end
val () = let pval x = tick () pval y = not x in if yes () then settle "chain" else ignore y end
val () = let pval x = tick () in settle "unused" end

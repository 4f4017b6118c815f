(* The branches of a fork may wait for each other, even beside a thread that never blocks. *)
(* workers: 1 2 8 *)
(* stress: false *)
fun say n = print (Int.toString n ^ "\n")
fun fib n = if n < 2 then n else op + (ForkJoin.par (fn () => fib (n - 1), fn () => fib (n - 2)))
fun handOver n =
  let val ch = CML.channel () in #1 (ForkJoin.par (fn () => CML.recv ch, fn () => CML.send (ch, fib n))) end
val () = say (handOver 20)
val () = say (foldl (op +) 0 (List.tabulate (200, fn i => handOver (i mod 10))))

val results = Mailbox.mailbox ()
val _ = List.tabulate (8, fn i => CML.spawn (fn () => Mailbox.send (results, fib (20 + i))))
val () = say (foldl (op +) 0 (List.tabulate (8, fn _ => Mailbox.recv results)))

fun spin () : unit = spin ()
val _ = CML.spawn spin
val () = say (handOver 10)

(* A branch belongs to the thread that forked, whoever runs it. *)
val me = CML.getTid ()
fun mine () = (fib 25; CML.sameTid (me, CML.getTid ()))
val () = print (if ForkJoin.par (mine, mine) = (true, true) andalso mine () then "same thread\n" else "another\n")

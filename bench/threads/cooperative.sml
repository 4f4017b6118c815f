(* A thousand jobs take turns under a scheduler written with effects. *)
val yield : (unit, unit) Effect.effect = Effect.new ()
val (front, back) : (unit -> unit) list ref * (unit -> unit) list ref = (ref [], ref [])
fun enqueue job = back := job :: !back
fun next () =
  case (!front, !back) of
    ([], []) => ()
  | ([], later) => (front := rev later; back := []; next ())
  | (job :: rest, _) => (front := rest; job ())
fun start job =
  Effect.try [Effect.on yield (fn ((), k) => (enqueue (fn () => Effect.resume (k, ())); next ()))] job
val turns = ref 0
fun job 0 = ()
  | job n = (turns := !turns + 1; Effect.perform yield (); job (n - 1))
fun drain () = if null (!front) andalso null (!back) then () else (next (); drain ())
val _ = List.tabulate (1000, fn _ => enqueue (fn () => start (fn () => job 10000)))
val () = (drain (); print (Int.toString (!turns) ^ "\n"))

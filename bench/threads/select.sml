(* Two producers feed a stage that selects between them and passes each number on. *)
val (left, right, merged) = (CML.channel (), CML.channel (), CML.channel ())
fun produce (target, i) = if i = 1000000 then () else (CML.send (target, i); produce (target, i + 1))
fun merge () : unit =
  (CML.send (merged, CML.select [CML.recvEvt left, CML.wrap (CML.recvEvt right, fn n => 2 * n)]); merge ())
fun gather (0, sum) = sum
  | gather (count, sum) = gather (count - 1, sum + CML.recv merged)
val _ = (CML.spawnc produce (left, 0), CML.spawnc produce (right, 0), CML.spawn merge)
val () = print (Int.toString (gather (2000000, 0)) ^ "\n")

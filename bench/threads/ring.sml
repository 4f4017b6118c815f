(* A token goes round a ring of 503 threads. *)
val result = CML.channel ()
fun member (id, source, target) : unit =
  case CML.recv source of 0 => CML.send (result, id) | n => (CML.send (target, n - 1); member (id, source, target))
val channels = Vector.tabulate (503, fn _ => CML.channel ())
val () = Vector.appi (fn (i, source) =>
  ignore (CML.spawnc member (i + 1, source, Vector.sub (channels, (i + 1) mod 503)))) channels
val () = CML.send (Vector.sub (channels, 0), 5000000)
val () = print (Int.toString (CML.recv result) ^ "\n")

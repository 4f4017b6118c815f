(* Two threads pass a count back and forth. *)
val (ping, pong) : int CML.chan * int CML.chan = (CML.channel (), CML.channel ())
fun answer () : unit = (CML.send (pong, CML.recv ping + 1); answer ())
fun serve n = if n = 3000000 then n else (CML.send (ping, n); serve (CML.recv pong))
val _ = CML.spawn answer
val () = print (Int.toString (serve 0) ^ "\n")

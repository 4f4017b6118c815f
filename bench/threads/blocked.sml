(* A million threads wait on one channel, and then each takes a number and reports it. Measure the peak memory. *)
val (gate, reports) : int CML.chan * int CML.chan = (CML.channel (), CML.channel ())
fun start i = if i = 1000000 then () else (CML.spawn (fn () => CML.send (reports, CML.recv gate + i)); start (i + 1))
fun gather (0, sum) = sum
  | gather (left, sum) = (CML.send (gate, 1); gather (left - 1, sum + CML.recv reports))
val () = (start 0; OS.Process.sleep (Time.fromMilliseconds 100); print (Int.toString (gather (1000000, 0)) ^ "\n"))

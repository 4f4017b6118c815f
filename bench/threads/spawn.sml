(* A million threads each send one number. *)
val numbers = CML.channel ()
fun start i = if i = 1000000 then () else (CML.spawn (fn () => CML.send (numbers, i)); start (i + 1))
fun gather (0, sum) = sum
  | gather (left, sum) = gather (left - 1, sum + CML.recv numbers)
val () = (start 0; print (Int.toString (gather (1000000, 0)) ^ "\n"))

(* A program whose threads are all blocked says so, even if a timeout that lost is still to come. *)
(* workers: 1 2 8 *)
(* status: 1 *)
(* stderr: deadlock: every thread is blocked for ever *)
val (a, b) : unit CML.chan * unit CML.chan = (CML.channel (), CML.channel ())
val _ = CML.spawn (fn () => (CML.send (a, ()); CML.recv b))
val () = CML.select [CML.recvEvt a, CML.timeOutEvt (Time.fromSeconds 1000)]
val () = print "before\n"
val () = CML.recv a
val () = print "after\n"

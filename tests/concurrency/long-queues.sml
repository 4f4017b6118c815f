(* Thousands of waiters keep their order, while others among them give up. *)
(* workers: 1 *)
(* stress: false *)
val count = 5000
fun say text = print (text ^ "\n")
fun range n = List.tabulate (n, fn i => i)
fun start body = (CML.spawn body; CML.yield (); CML.yield ())

val (numbers, quit) = (CML.channel (), CML.channel ())
fun offer i = start (fn () => CML.select (CML.sendEvt (numbers, i) :: (if i mod 3 = 0 then [CML.recvEvt quit] else [])))
fun dismiss () = while CML.sendPoll (quit, ()) do ()
fun receive n = List.tabulate (n, fn _ => CML.recv numbers)

val () = (app offer (range count); dismiss ())
val early = receive 700
val () = (app (fn i => offer (count + i)) (range count); dismiss ())
fun drain () = case CML.recvPoll numbers of SOME i => i :: drain () | NONE => []
val () = say (Bool.toString (early @ drain () = List.filter (fn i => i mod 3 <> 0) (range (2 * count))))

val (gate, woken) = (SyncVar.iVar (), ref [])
val first = CML.spawn (fn () => SyncVar.iGet gate)
val () = app (fn i => start (fn () => (CML.sync (CML.joinEvt first); woken := i :: !woken))) (range count)
val () = SyncVar.iPut (gate, ())
val () = while length (!woken) < count do CML.yield ()
val () = say (Int.toString (foldl op + 0 (!woken)))

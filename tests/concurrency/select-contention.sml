(* Threads that choose between sending and receiving on the same channels lose and repeat nothing. *)
(* workers: 1 2 8 *)
(* stress: false *)
val channels : int CML.chan list = List.tabulate (3, fn _ => CML.channel ())
val stop : unit SyncVar.ivar = SyncVar.iVar ()
val balances = Mailbox.mailbox ()
val done = Mailbox.mailbox ()

fun trader id =
  let
    fun loop (round, balance) =
      ( if round = 300 then Mailbox.send (done, ()) else ()
      ; CML.select
          (CML.wrap (SyncVar.iGetEvt stop, fn () => Mailbox.send (balances, balance))
           :: map (fn ch => CML.wrap (CML.recvEvt ch, fn n => loop (round + 1, balance + n))) channels
           @ map (fn ch => CML.wrap (CML.sendEvt (ch, id + round), fn () => loop (round + 1, balance - id - round)))
               channels) )
  in
    loop (0, 0)
  end

val _ = List.tabulate (300, CML.spawnc trader)
val () = (Mailbox.recv done; SyncVar.iPut (stop, ()))
val () = print (Int.toString (foldl (op +) 0 (List.tabulate (300, fn _ => Mailbox.recv balances))) ^ "\n")

val news = Multicast.mChannel ()
val early = Multicast.port news
val () = app (fn n => Multicast.multicast (news, n)) [1, 2]
val late = Multicast.port news
val first = Multicast.recv early
val copy = Multicast.copy early
val () = Multicast.multicast (news, 3)
val () = print (String.concatWith " " (map Int.toString (first :: map Multicast.recv [early, copy, late, copy])) ^ "\n")

(* A choice commits to one event: guards run at every sync, only the winner's wrap runs, and only losers get a nack. *)
(* workers: 1 2 8 *)
(* stress: false *)
fun say s = print (s ^ "\n")
fun after ms = CML.timeOutEvt (Time.fromMilliseconds ms)
fun main () =
  let
    val (numbers, words) = (CML.channel (), CML.channel ())
    val (guards, wraps) = (ref 0, ref 0)
    fun counted (r, x) = (r := !r + 1; x)
    val either = CML.choose
      [CML.guard (fn () => counted (guards, CML.wrap (CML.recvEvt numbers, fn n => counted (wraps, Int.toString n)))),
       CML.wrap (CML.recvEvt words, fn s => counted (wraps, s)),
       CML.never]
    val () = say ("guards before any sync " ^ Int.toString (!guards))
    val _ = CML.spawn (fn () => (CML.send (numbers, 1); CML.send (words, "two"); CML.send (numbers, ~3)))
    val () = app (fn () => say (CML.sync either)) [(), (), ()]
    val () = say ("wraps " ^ Int.toString (!wraps))
    val fresh = CML.guard (fn () => CML.alwaysEvt (counted (guards, !guards)))
    val () = guards := 0
    val () = app (fn () => say ("guard run " ^ Int.toString (CML.sync fresh))) [(), ()]

    (* An offer that loses to a timeout is withdrawn. *)
    val offer = CML.choose [CML.wrap (CML.sendEvt (numbers, 4), fn () => "sent"), CML.wrap (after 20, fn () => "timeout")]
    val () = say (CML.sync offer)
    val () = say (case CML.recvPoll numbers of NONE => "withdrawn" | SOME _ => "still offered")
    val _ = CML.spawn (fn () => (CML.sync (after 30); CML.send (words, "in time")))
    val () = say (CML.select [CML.wrap (after 1000000, fn () => "timeout"), CML.recvEvt words])

    val () = say (CML.sync (CML.wrapHandler (CML.wrap (CML.alwaysEvt 0, fn n => Int.toString (1 div n)), exnName)))

    fun watched evt =
      let val slot = ref CML.never in (slot, CML.withNack (fn nack => (slot := nack; evt))) end
    val (loserNack, loser) = watched (CML.recvEvt words)
    val (winnerNack, winner) = watched (CML.wrap (after 10, fn () => "winner"))
    fun nacked (slot, ms) = CML.select [CML.wrap (!slot, fn () => "nack"), CML.wrap (after ms, fn () => "no nack")]
  in
    say (CML.select [loser, winner]);
    say ("loser: " ^ nacked (loserNack, 1000000));
    say ("winner: " ^ nacked (winnerNack, 30));
    RunCML.shutdown OS.Process.success
  end
val _ = RunCML.doit (main, NONE)

(* A thread that spins without allocating is pre-empted, so it stops no other thread, timeout, collection or shutdown. *)
(* workers: 1 2 8 *)
(* stress: false *)
fun say s = print (s ^ "\n")
fun spin () : unit = spin ()
fun churn (w : word) : unit = churn (w * 0w5 + 0w1)

fun main () =
  let
    (* More spinners than workers, each known to have started. *)
    val started = CML.channel ()
    fun spinner i = CML.spawn (fn () => (CML.send (started, i); if i mod 2 = 0 then spin () else churn 0w1))
    val spinners = List.tabulate (10, spinner)
    val () = say ("started " ^ Int.toString (foldl (fn (_, sum) => sum + CML.recv started) 0 spinners))

    val () = CML.sync (CML.timeOutEvt (Time.fromMilliseconds 50))
    val () = say "timeout"

    val answer = CML.channel ()
    fun allocate () = CML.send (answer, foldl (op +) 0 (List.tabulate (300000, fn i => i mod 7)))
    val thread = CML.spawn allocate
  in
    say (Int.toString (CML.recv answer));
    CML.sync (CML.joinEvt thread);
    say "joined";
    RunCML.shutdown OS.Process.success
  end
val _ = RunCML.doit (main, SOME (Time.fromMilliseconds 5))
val () = say "shut down"

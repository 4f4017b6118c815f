(* Threads are cheap: 200,000 of them, all alive at once, pass two values down a chain and end. *)
(* workers: 1 2 8 *)
(* stress: false *)
fun say s = print (s ^ "\n")
val count = 200000

fun link (i, source, threads) =
  if i > count then (source, threads)
  else
    let
      val out = CML.channel ()
      fun pass () = CML.send (out, (CML.recv source * 31 + i) mod 1000003)
    in
      link (i + 1, out, CML.spawn (fn () => (pass (); pass ())) :: threads)
    end

fun main () =
  let
    val first = CML.channel ()
    val (last, threads) = link (1, first, [])
    fun through n = (CML.send (first, n); say (Int.toString (CML.recv last)))
  in
    through 1;
    through 2;
    app (CML.sync o CML.joinEvt) threads;
    say (Int.toString (length threads) ^ " threads ended");
    RunCML.shutdown OS.Process.success
  end
val _ = RunCML.doit (main, NONE)

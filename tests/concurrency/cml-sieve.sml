(* A channel hands over each value once and in order: a prime sieve with a thread for every prime. *)
(* workers: 1 2 8 *)
(* stress: false *)
fun say s = print (s ^ "\n")

fun stream produce =
  let val out = CML.channel () in ignore (CML.spawn (fn () => produce out)); out end
fun from n = stream (fn out => let fun loop i : unit = (CML.send (out, i); loop (i + 1)) in loop n end)
fun without (p, source) = stream (fn out =>
  let
    fun loop () : unit =
      let val i = CML.recv source in if i mod p = 0 then () else CML.send (out, i); loop () end
  in loop () end)
fun primes () = stream (fn out =>
  let
    fun loop source : unit =
      let val p = CML.recv source in CML.send (out, p); loop (without (p, source)) end
  in loop (from 2) end)

fun main () =
  let
    val source = primes ()
    val found = List.tabulate (1000, fn _ => CML.recv source)
  in
    say (String.concatWith " " (map Int.toString (List.take (found, 15))));
    say ("1000th " ^ Int.toString (List.last found));
    say ("sum " ^ Int.toString (foldl (op +) 0 found));
    (* The filters are all still alive. *)
    RunCML.shutdown OS.Process.success
  end
val status = RunCML.doit (main, NONE)
val () = say (if OS.Process.isSuccess status then "success" else "failure")

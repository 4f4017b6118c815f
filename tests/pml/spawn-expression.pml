(* spawn runs an expression in a new thread, and an exception that escapes ends that thread alone. *)
(* stress: false *)
(* stderr: unhandled exception in a thread: Fail: unseen *)
fun say s = print (s ^ "\n")
fun fib n = if n < 2 then n else op + (| fib (n - 1), fib (n - 2) |)
fun spin () : unit = spin ()

fun main () =
  let
    val ch : int CML.chan = CML.channel ()
    fun next () = say (Int.toString (CML.recv ch))

    (* The parent does not evaluate the expression: a send would block it. *)
    val _ = spawn CML.send (ch, fib 22)
    val () = next ()

    (* spawn extends as far to the right as it can. *)
    val _ = spawn if fib 5 = 5 then CML.send (ch, 1) else CML.send (ch, 2)
    val () = next ()
    val _ = spawn CML.send (ch, 1 div (fib 0)) handle Div => CML.send (ch, ~1)
    val () = next ()

    val _ = (spawn (CML.send (ch, 3); raise Fail "unseen")) handle Fail _ => (say "seen"; raise Match)
    val () = next ()
    val () = CML.sync (CML.timeOutEvt (Time.fromMilliseconds 50))

    (* A thread that never ends holds nobody up, and a child outlives its parent. *)
    val _ = spawn spin ()
    fun start i = ignore (spawn ignore (spawn CML.send (ch, i * i)))
    val () = app start (List.tabulate (20, fn i => i + 1))
    val squares = List.tabulate (20, fn _ => CML.recv ch)
  in
    say (Int.toString (foldl (op +) 0 squares));
    RunCML.shutdown OS.Process.success
  end

val _ = RunCML.doit (main, NONE)

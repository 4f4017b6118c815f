(* Whoever waits for a cancelled task, or for a stream that it was reading, goes on at once. *)
(* workers: 1 2 8 *)
fun say text = print (text ^ "\n")
val moment = Time.fromMilliseconds 10
fun forever () : int = forever ()

val cat : (TextIO.instream, TextIO.outstream) Unix.proc = Unix.execute ("/bin/cat", [])
val (fromCat, toCat) = Unix.streamsOf cat
fun line () = getOpt (TextIO.inputLine fromCat, "end\n")
fun lineOrNot () = print (getOpt (Async.withTimeout moment line, "nothing\n"))
fun feed text = (TextIO.output (toCat, text); TextIO.flushOut toCat)

val () = (lineOrNot (); feed "half"; lineOrNot (); feed " a line\n"; print (line ()))
val () = (lineOrNot (); say (Bool.toString (isSome (TextIO.canInput (fromCat, 1)))))
val () = ignore (Async.withTimeout moment (fn () => ForkJoin.par (fn () => Async.await (Async.async line), forever)))
val _ = RunCML.doit (fn () => (CML.spawn (ignore o line); OS.Process.sleep moment; RunCML.shutdown OS.Process.success), NONE)
val () = (TextIO.closeIn fromCat; say "closed"; ignore (Unix.reap cat))

(* A promise that is cancelled only because the task around it is. *)
fun orphan () =
  let
    val handed = SyncVar.iVar ()
    val parent = Async.async (fn () => (SyncVar.iPut (handed, Async.async forever); forever ()))
  in
    SyncVar.iGet handed before ignore (CML.spawn (fn () => (OS.Process.sleep moment; Async.cancel parent)))
  end
fun outcome wait = say (Int.toString (wait ()) handle Async.Cancelled => "Cancelled")
val () = outcome (fn () => Async.await (orphan ()))
val () = outcome (fn () => Async.first [orphan ()])
val () = let val promise = orphan () in while not (Async.isDone promise) do CML.yield (); say "done" end

(* A cancelled `sync` gives its nacks, but one that had already chosen does not. *)
fun nacked event =
  let
    val handed = SyncVar.iVar ()
    val task = Async.async (fn () => (CML.sync (CML.withNack (fn nack => event (handed, nack))); forever ()))
    val nack = SyncVar.iGet handed
  in
    Async.cancel task;
    say (CML.select [CML.wrap (nack, fn () => "nack"), CML.wrap (CML.timeOutEvt (Time.fromMilliseconds 200), fn () => "no nack")])
  end
val () = nacked (fn put => (SyncVar.iPut put; CML.never))
val () = nacked (fn put => CML.wrap (CML.alwaysEvt (), fn () => SyncVar.iPut put))

(* A loop made of throws alone can be cancelled too. *)
datatype knot = Knot of knot MLton.Cont.t
fun spin () : unit = case MLton.Cont.callcc Knot of knot as Knot k => MLton.Cont.throw (k, knot)
val () = say (Bool.toString (isSome (Async.withTimeout moment spin)))

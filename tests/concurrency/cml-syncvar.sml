(* An ivar is written once, an mvar is held by one thread at a time, and a mailbox queues in order without blocking. *)
(* workers: 1 2 8 *)
(* stress: false *)
fun say s = print (s ^ "\n")
fun option NONE = "NONE"
  | option (SOME n) = "SOME " ^ Int.toString n
fun joinAll threads = app (CML.sync o CML.joinEvt) threads
fun repeat (n, f) = if n = 0 then () else (f (); repeat (n - 1, f))

fun main () =
  let
    val step = SyncVar.iVar ()
    val total = SyncVar.mVarInit 0
    fun add () = let val k = SyncVar.iGet step in SyncVar.mPut (total, SyncVar.mTake total + k) end
    val adders = List.tabulate (16, fn _ => CML.spawn (fn () => repeat (2000, add)))
    val box = Mailbox.mailbox ()
    fun sender id = CML.spawn (fn () => app (fn i => Mailbox.send (box, (id, i))) (List.tabulate (1000, fn i => i)))
    val expected = Array.array (4, 0)
    fun receive () =
      let val (id, i) = CML.sync (Mailbox.recvEvt box)
      in if Array.sub (expected, id) = i then Array.update (expected, id, i + 1) else say "out of order" end
  in
    say (option (SyncVar.iGetPoll step));
    SyncVar.iPut (step, 3);
    SyncVar.iPut (step, 4) handle SyncVar.Put => say "Put on a full ivar";
    say (option (SyncVar.iGetPoll step));
    joinAll adders;
    joinAll adders;
    say (Int.toString (SyncVar.mGet total));
    SyncVar.mPut (total, 0) handle SyncVar.Put => say "Put on a full mvar";
    say (Int.toString (SyncVar.mSwap (total, 7)));
    say (Int.toString (CML.select [SyncVar.mTakeEvt total, SyncVar.iGetEvt (SyncVar.iVar ())]));
    say (option (SyncVar.mTakePoll total));
    (* The senders end before anything is received. *)
    joinAll (List.tabulate (4, sender));
    repeat (4000, receive);
    say (String.concatWith " " (map Int.toString (Array.foldr (op ::) [] expected)));
    say (if isSome (Mailbox.recvPoll box) then "more mail" else "no more mail");
    RunCML.shutdown OS.Process.success
  end
val _ = RunCML.doit (main, NONE)

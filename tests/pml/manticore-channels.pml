(* flags: --manticore *)
val (numbers, words) = (PrimChan.new (), PrimChan.new ())
val (started, count) = (CVar.new (), MVar.new 1)

val _ = spawn (CVar.wait started; PrimChan.send (numbers, ~1); PrimEvent.sync (PrimChan.sendEvt (words, "two")))
val _ = VProcExtras.spawnOn (fn () => (MVar.put (count, MVar.take count + 1); CVar.signal started)) (hd (VProcExtras.vprocs ()))

val either = PrimEvent.choose (PrimEvent.wrap (PrimChan.recvEvt numbers, Int.toString), PrimChan.recvEvt words)
val () = Print.printLn (PrimEvent.sync either)
val () = Print.printLn (PrimEvent.sync (PrimEvent.choose (PrimEvent.never (), either)))
val () = CVar.signal started
val () = Print.printLn (Int.toString (MVar.take count))

fun escape () = Cont.callec (fn k => 1 + Cont.throw (k, 3))
val () = Print.printLn (Int.toString (ImplicitThread.runOnWorkGroup (WorkStealing.workGroup (), fn () => op + (| escape (), 1 |))))

structure PrimChan =
struct
  type 'a chan = 'a CML.chan
  val new = CML.channel
  val send = CML.send
  val recv = CML.recv
  val sendEvt = CML.sendEvt
  val recvEvt = CML.recvEvt
end

structure PrimEvent =
struct
  type 'a pevent = 'a CML.event
  val always = CML.alwaysEvt
  fun never () = CML.never
  fun choose (first, second) = CML.choose [first, second]
  val wrap = CML.wrap
  val sync = CML.sync
end

structure CVar =
struct
  type cvar = unit SyncVar.ivar
  fun new () : cvar = SyncVar.iVar ()
  fun signal (cvar : cvar) = SyncVar.iPut (cvar, ()) handle SyncVar.Put => ()
  fun wait (cvar : cvar) = SyncVar.iGet cvar
  fun waitEvt (cvar : cvar) = SyncVar.iGetEvt cvar
end

structure MVar =
struct
  type 'a mvar = 'a SyncVar.mvar
  val new = SyncVar.mVarInit
  val put = SyncVar.mPut
  val take = SyncVar.mTake
end

structure Threads =
struct
  val yield = CML.yield
  val exit = CML.exit
end

(* A thread runs on whichever worker is free, so `spawnOn` takes its worker only as a wish. *)
structure VProcExtras =
struct
  type vproc = int
  fun vprocs () : vproc list = List.tabulate (WeftIndex.toInt WeftFork.workers, fn worker => worker)
  fun spawnOn body (_ : vproc) = CML.spawn body
end

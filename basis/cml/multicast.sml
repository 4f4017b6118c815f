signature MULTICAST =
sig
  type 'a mchan
  type 'a port
  type 'a event = 'a CML.event
  val mChannel : unit -> 'a mchan
  val port : 'a mchan -> 'a port
  val copy : 'a port -> 'a port
  val recv : 'a port -> 'a
  val recvEvt : 'a port -> 'a event
  val multicast : 'a mchan * 'a -> unit
end

structure Multicast :> MULTICAST =
struct
  (* The messages form a chain, so those that every port has passed are garbage. *)
  datatype 'a link = Link of ('a * 'a link) SyncVar.ivar
  type 'a mchan = 'a link SyncVar.mvar
  type 'a port = {messages : ('a * 'a link) CML.chan, position : 'a link ref}
  type 'a event = 'a CML.event

  fun mChannel () = SyncVar.mVarInit (Link (SyncVar.iVar ()))

  fun multicast (last, x) =
    let val next = Link (SyncVar.iVar ())
    in WeftThread.atomically (fn () => case SyncVar.mSwap (last, next) of Link cell => SyncVar.iPut (cell, (x, next))) end

  fun portAt link : 'a port =
    let
      val messages = CML.channel ()
      fun forward (Link cell) : unit =
        let val message = SyncVar.iGet cell in CML.send (messages, message); forward (#2 message) end
    in
      CML.spawnc forward link; {messages = messages, position = ref link}
    end

  fun port last = portAt (SyncVar.mGet last)
  fun copy ({position, ...} : 'a port) = portAt (!position)
  fun recvEvt ({messages, position} : 'a port) = CML.wrap (CML.recvEvt messages, fn (x, next) => (position := next; x))
  fun recv port = CML.sync (recvEvt port)
end

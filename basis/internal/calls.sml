(* Calls from C. See Note [Calls from C] in runtime/src/sched/calls.rs. *)
structure WeftCalls =
struct
  val () = WeftLock.needed := true

  val current = _import "weft_call_current" : unit -> word64;
  val finish = _import "weft_call_end" collects : word64 -> unit;
  fun undefined call = (_import "weft_call_undefined" : word64 -> unit;) call

  (* For each export, what serves a call of it. *)
  val servers : (word64 -> unit) array ref = ref (WeftArray.alloc 0)
  val lock = WeftLock.new ()

  fun lookUp (servers, index : int64) =
    if index < WeftArray.length servers then WeftArray.sub (servers, index) else undefined

  fun define (index, server) =
    WeftLock.holding lock (fn () =>
      ( if index < WeftArray.length (!servers) then ()
        else servers := WeftArray.tabulate (2 * index + 1, fn i => lookUp (!servers, i))
      ; WeftArray.update (!servers, index, server) ))

  (* The meaning of the `_export` with this index. *)
  fun export (index : int64) (function : 'a -> 'b) =
    define (index, fn call =>
      let
        val values = (_prim "peek" : word64 -> word64;) (call + 0w8)
        val result = function ((_prim "peekArguments" : word64 -> 'a;) values)
      in
        (_prim "pokeResult" : word64 * 'b -> unit;) (values, result)
      end)

  (* What a library does when it is closed: all that a program does at its end, except to end. *)
  fun close _ =
    let val streams = (WeftMain.runActions (); !WeftMain.streams)
    in WeftMain.finishStreams (streams, WeftMain.finishStreams (streams, 0)); () end

  fun serve () =
    let
      open WeftFiber
      val () = (_import "weft_uses_calls" : unit -> unit;) ()
      val call = current ()
      val index = (_prim "peek" : word64 -> int64;) call
    in
      if hasThreads () andalso number Local.context = 0 then store (Local.context, WeftThreadId.mainContext) else ();
      WeftBranch.startAfresh ();
      (if index < 0 then close else lookUp (!servers, index)) call handle e => WeftMain.uncaught e;
      if hasThreads () andalso number Local.ready > 0 then ask ShareReadyFibers else ();
      finish call
    end

  (* A library's top level is a call too. *)
  val opening = current ()
  fun opened () = finish opening
end

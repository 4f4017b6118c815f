(* What a branch of a fork must not share with the others: its effect handlers and its continuations. *)
structure WeftBranch =
struct
  structure Local = WeftFiber.Local

  exception CrossesFork

  (* Each branch, task and thread has a root of its own. `exit` is the continuation of the handled expression. *)
  datatype handlers =
      Root of unit ref
    | Handler of {clauses : exn list, exit : opaque, below : handlers, root : unit ref}

  (* Whether the program could tell one branch from another. *)
  fun isTracked () =
    (_import "weft_has_effects" : unit -> bool;) ()
    orelse (_import "weft_has_continuations" : unit -> bool;) ()
    andalso (WeftFiber.hasForks () orelse WeftFiber.hasThreads () orelse WeftFiber.isCalledFromC ())

  fun handlers () : handlers = WeftFiber.load Local.handlers
  fun setHandlers (handlers : handlers) = WeftFiber.store (Local.handlers, handlers)
  fun rootOf (Root root) = root
    | rootOf (Handler {root, ...}) = root

  fun startAfresh () = if isTracked () then setHandlers (Root (ref ())) else ()
  val () = startAfresh ()

  fun apart (action, x) =
    let
      val outer = handlers ()
      val result = (startAfresh (); action x) handle e => (setHandlers outer; raise e)
    in
      setHandlers outer; result
    end

  fun isolate (action, x) = if isTracked () then apart (action, x) else action x

  (* Before a throw to a continuation that had these handlers. *)
  fun returnTo earlier =
    if not (isTracked ()) then ()
    else if rootOf earlier = rootOf (handlers ()) then setHandlers earlier
    else raise CrossesFork

  fun nothing () : 'a = (_prim "undefined" : unit -> 'a;) ()

  (* What a thief takes over from the worker that forked. *)
  fun bequeathHandlers () : handlers = if isTracked () then handlers () else nothing ()
  fun bequeathContext () : WeftFiber.context = if WeftFiber.hasThreads () then WeftFiber.context () else nothing ()
  fun bequeathMask () : int64 = if WeftFiber.hasThreads () then WeftFiber.number Local.mask else 0

  fun inherit (handlers, context : WeftFiber.context, mask) =
    ( if isTracked () then setHandlers handlers else ()
    ; if WeftFiber.hasThreads () then
        (WeftFiber.store (Local.context, context); WeftFiber.restore mask; WeftFiber.stopIfCancelled ())
      else () )
end

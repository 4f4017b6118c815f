(* Deep handlers. A handled body runs on a chain of frames of its own, whose last frame leaves through whichever handler
   is then innermost. Frames and handlers are immutable, so a suspended body can be resumed any number of times. *)
structure WeftHandler =
struct
  local
    open WeftBranch
  in
    (* These expand in place, so that each use makes one closure. *)
    val capture = _prim "capture" : ('a cont -> 'a) -> 'a;
    val resume = _prim "resume" : 'a cont * (unit -> 'a) -> 'b;

    exception Unhandled

    (* A body that has stopped: its frames, the handlers that it installed, outermost first, and the one it reached. *)
    type 'a suspension = {frames : 'a cont, inner : handlers list, clauses : exn list}

    fun push (clauses, exit, below) = Handler {clauses = clauses, exit = exit, below = below, root = rootOf below}

    (* Removes this handler and those inside it, and gives the continuation of the expression that it handles. *)
    fun remove (Handler {exit, below, ...}) : 'r cont = (setHandlers below; WeftRaw.cast exit)
      | remove (Root _) = raise Unhandled

    fun install (clauses, body : unit -> 'r) : 'r =
      capture (fn exit =>
        ( (_import "weft_uses_effects" : unit -> unit;) ()
        ; setHandlers (push (clauses, WeftRaw.cast exit, handlers ()))
        ; resume (nothing (), fn () =>
            let val result = body () handle e => resume (remove (handlers ()), fn () => (raise e) : 'r)
            in resume (remove (handlers ()), fn () => result) : unit end) ))

    (* Stops the body at the innermost handler that has a clause which `select` accepts, and calls that. *)
    fun suspend (select : exn -> 'clause option, enter : 'clause * handlers * 'a suspension -> 'a) : 'a =
      capture (fn frames =>
        let
          fun outward (Root _, _) = raise Unhandled
            | outward (handler as Handler {clauses, below, ...}, inner) =
                let
                  fun search [] = outward (below, handler :: inner)
                    | search (clause :: rest) =
                        case select clause of
                          NONE => search rest
                        | SOME found => enter (found, handler, {frames = frames, inner = inner, clauses = clauses})
                in
                  search clauses
                end
        in
          if isTracked () then outward (handlers (), []) else raise Unhandled
        end)

    fun restack (Handler {clauses, exit, ...} :: rest, below) = restack (rest, push (clauses, exit, below))
      | restack (_, top) = top

    fun reinstate ({inner, clauses, ...} : 'a suspension, exit : 'r cont) =
      (WeftFiber.poll (); setHandlers (restack (inner, push (clauses, WeftRaw.cast exit, handlers ()))))

    fun continue (rest : 'a suspension, x) : 'r =
      capture (fn exit => (reinstate (rest, exit); resume (#frames rest, fn () => x)))

    fun discontinue (rest : 'a suspension, e) : 'r =
      capture (fn exit => (reinstate (rest, exit); resume (#frames rest, fn () => raise e)))
  end
end

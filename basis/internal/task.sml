(* Computations that run beside their parent, and can be cancelled together with all the work inside them. *)
structure WeftTask =
struct
  local
    open WeftFiber
  in
    exception Cancelled

    datatype 'a outcome = Value of 'a | Raised of exn
    datatype 'a state = Pending of unit -> 'a | Running | Done of 'a outcome
    datatype 'a t = Task of {state : 'a state ref, context : context, ended : WeftLatch.t}

    fun scopeOf (Context {scope, ...}) = scope

    fun new body =
      case context () of
        Context {scope, thread} =>
          Task { state = ref (Pending body), ended = WeftLatch.new ()
               , context = Context {scope = WeftScope.inside scope, thread = thread} }

    (* Masked, so that no cancellation comes between the outcome and the latch. *)
    fun conclude (Task {state, ended, ...}, from, outcome) =
      WeftThread.atomically (fn () => WeftLatch.swap (state, from, Done outcome) andalso (WeftLatch.set ended; true))

    fun runIfPending (task as Task {state, ...}) =
      case !state of
        pending as Pending body =>
          if WeftLatch.swap (state, pending, Running) then
            (conclude (task, Running, Value (WeftBranch.isolate (body, ())) handle e => (WeftHistory.keep (); Raised e)); ())
          else ()
      | _ => ()

    fun launch task = WeftScheduler.launch (fn () => runIfPending task)

    fun start body =
      let val task as Task {context, ...} = new body
      in WeftThread.atomically (fn () => WeftReady.push (context, fn () => launch task)); task end

    (* Cancelling a scope does not visit the tasks inside it, so whoever next looks at one concludes it. *)
    fun poll (task as Task {state, context, ...}) =
      case !state of
        Done outcome => SOME outcome
      | seen =>
          if isCancelled context then (stopIfCancelled (); conclude (task, seen, Raised Cancelled); poll task) else NONE

    (* One of these opens when the task ends, unless the caller is cancelled too. *)
    fun signals (Task {ended, context = Context {scope = Scope {parent, ...}, ...}, ...}) =
          ended :: (if WeftScope.encloses (parent, scopeOf (context ())) then [] else WeftScope.latches parent)
      | signals (Task {ended, ...}) = [ended]

    (* Leaves the task to its own fiber. *)
    fun wait task =
      case poll task of
        SOME (Value x) => x
      | SOME (Raised e) => raise e
      | NONE => (WeftThread.awaitAny (signals task); wait task)

    fun withdraw (Task {context, ...}) = WeftThread.atomically (fn () => WeftReady.withdraw context)

    (* Whatever cancels the parent of such a task cancels the task too, so the parent may run it. *)
    fun isChild (Task {context = Context {scope = Scope {parent, ...}, ...}, ...}) =
          WeftScope.same (parent, scopeOf (context ()))
      | isChild _ = false

    fun await (task as Task {state, ...}) =
      ( case !state of Pending _ => if isChild task then (withdraw task; runIfPending task) else () | _ => ()
      ; wait task )

    (* Runs a new task at once on this worker, and waits for it. *)
    fun runNow (task as Task {context = own, ended, ...}) =
      ( ask (Delegate (fn (context, continue) =>
          let val offer = WeftOffer.Offer {claim = WeftOffer.Sole, context = context, value = (), resume = continue}
          in if WeftLatch.enlist (ended, offer) then (store (Local.context, own); launch task) else continue () end))
      ; wait task )

    (* Says whether the task may still be running. *)
    fun abort (task as Task {state, context, ...}) =
      case !state of
        Done _ => false
      | Running =>
          WeftThread.atomically (fn () =>
            (WeftScope.cancel (scopeOf context); conclude (task, Running, Raised Cancelled); true))
      | pending => if conclude (task, pending, Raised Cancelled) then (withdraw task; false) else abort task

    fun cancel task = if abort task then WeftScheduler.settle () else ()

    type any = {signals : unit -> WeftLatch.t list, abort : unit -> bool}
    fun any task : any =
      {signals = fn () => case poll task of NONE => signals task | SOME _ => [], abort = fn () => abort task}

    fun cancelAll (tasks : any list) =
      let
        fun each ([], running) = if running then WeftScheduler.settle () else ()
          | each ((task : any) :: rest, running) = each (rest, #abort task () orelse running)
      in
        each (WeftOffer.reverseOnto (tasks, []), false)
      end

    (* Calls `decide` whenever one more task has ended, until it gives a result, and then cancels them all. *)
    fun race (tasks : any list, decide : unit -> 'r option) : 'r =
      let
        fun unfinished [] = []
          | unfinished ((task : any) :: rest) = WeftOffer.reverseOnto (#signals task (), unfinished rest)
        fun loop () =
          let val latches = unfinished tasks
          in
            case (decide (), latches) of
              (SOME result, _) => result
            | (NONE, []) => raise Match
            | (NONE, _) => (WeftThread.awaitAny latches; loop ())
          end
      in
        (loop () handle e => (cancelAll tasks; raise e)) before cancelAll tasks
      end
  end
end

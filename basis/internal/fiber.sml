(* What the rest of the Basis knows of threads. A fiber is whatever runs on one worker at a time: a thread, a task or
   a stolen branch. In a program that does not reach WeftScheduler, all of this folds away. *)
structure WeftFiber =
struct
  fun hasThreads () = (_import "weft_has_threads" : unit -> bool;) ()
  fun hasForks () = (_import "weft_has_forks" : unit -> bool;) ()
  fun isCalledFromC () = (_import "weft_has_calls" : unit -> bool;) ()

  (* The worker's locals. runtime/abi/src/threads.rs describes those that the runtime uses too. *)
  structure Local =
  struct
    val interrupted : int64 = 0
    val request : int64 = 2
    val context : int64 = 3
    val handlers : int64 = 4
    val front : int64 = 5
    val back : int64 = 6
    val mask : int64 = 8
    val due : int64 = 9
    val reasons : int64 = 10
    val ready : int64 = 11
    val switches : int64 = 12
    val blocked : int64 = 13
    val choices : int64 = 15
  end

  fun number index = (_import "weft_local_get" : int64 -> int64;) index
  fun setNumber (index, n) = (_import "weft_local_set" : int64 * int64 -> unit;) (index, n)
  fun pointer index = (_import "weft_local_get" : int64 -> opaque;) index
  fun setPointer (index, p) = (_import "weft_local_set" : int64 * opaque -> unit;) (index, p)
  fun load index : 'a = (_prim "cast" : opaque -> 'a;) (pointer index)
  fun store (index, x : 'a) = setPointer (index, (_prim "cast" : 'a -> opaque;) x)

  fun plus (a, b) = (_prim "wrapAdd" : int64 * int64 -> int64;) (a, b)
  fun add (index, amount) = setNumber (index, plus (number index, amount))

  (* While the mask is not 0, the fiber is neither pre-empted nor cancelled. *)
  val maskStep : int64 = 256
  fun mask () = let val saved = number Local.mask in setNumber (Local.mask, plus (saved, maskStep)); saved end
  fun restore saved = setNumber (Local.mask, saved)

  (* Cancelling a scope cancels those inside it. `checked` is negative once it is cancelled, and otherwise the last
     count of cancellations at which it was seen to be live. `stopped` is a WeftLatch.t that opens then. *)
  datatype scope = Everlasting | Scope of {checked : int64 ref, stopped : opaque, parent : scope}
  val cancellations : int64 ref = ref 1

  (* `session` is the scope of the RunCML.doit that the thread belongs to. WeftThreadId describes the extras. *)
  datatype thread = Thread of {number : int64, session : scope, extras : opaque}
  datatype context = Context of {scope : scope, thread : thread}

  fun context () : context = load Local.context

  fun isCancelledAt (_, Everlasting) = false
    | isCancelledAt (now, Scope {checked, parent, ...}) =
        let val last = !checked
        in
          last <> now andalso (last < 0 orelse isCancelledAt (now, parent)
            orelse (_prim "refCas" : int64 ref * int64 * int64 -> int64;) (checked, last, now) < 0)
        end

  fun isCancelled (Context {scope = Everlasting, ...}) = false
    | isCancelled (Context {scope, ...}) = isCancelledAt (!cancellations, scope)

  datatype request =
      Continue
    | Yield
    | ShareReadyFibers
      (* Descriptors with the events of `poll`, and nanoseconds, or a negative number for no limit. *)
    | Wait of (int64 * int64) list * int64
      (* The same for a descriptor's input, except that a cancellation wakes even a fiber that holds a lock. *)
    | Read of (int64 * int64) list
    | Closed of int64
      (* Takes the fiber's context and what resumes it. *)
    | Block of context * (unit -> unit) -> unit
      (* The same for a branch that has just been stolen, and so has no forks to offer. *)
    | Delegate of context * (unit -> unit) -> unit
      (* Comes from the runtime, with no fiber. See Note [The join slot] in runtime/src/sched/fork.rs. *)
    | Guard of unit -> unit

  fun offerForks () = if hasForks () then (_import "weft_threads_offer_forks" collects : unit -> unit;) () else ()

  (* Has the scheduler act for this fiber. No continuation is captured, so callers may run on the machine stack. *)
  fun ask request =
    let val saved = mask ()
    in
      case request of Wait _ => offerForks () | Read _ => offerForks () | Block _ => offerForks () | _ => ();
      store (Local.request, ref request);
      (_import "weft_threads_switch" collects : unit -> unit;) ();
      restore saved
    end

  (* For a cycle that the compiler cannot see. *)
  fun poll () = if hasThreads () andalso number Local.due > number Local.mask then ask Continue else ()

  fun stopIfCancelled () = if number Local.mask = 0 andalso isCancelled (context ()) then ask Continue else ()

  fun hold () = if hasThreads () then add (Local.mask, maskStep) else ()
  fun release () = if hasThreads () then (add (Local.mask, ~256); stopIfCancelled ()) else ()

  (* The child of a `fork` system call keeps only the thread that made it, which waits in C from then on. *)
  val isAlone = ref false
  fun canWait () = hasThreads () andalso not (!isAlone)
  fun continueAlone () = if hasThreads () then (isAlone := true; setNumber (Local.ready, 0); hold ()) else ()

  (* Around a call that holds the worker for as long as it blocks. *)
  fun beforeBlocking () =
    ( if number Local.ready > 0 then ask ShareReadyFibers else ()
    ; hold ()
    ; (_import "weft_threads_set_away" : bool -> unit;) true )

  fun afterBlocking () = ((_import "weft_threads_set_away" : bool -> unit;) false; release ())
end

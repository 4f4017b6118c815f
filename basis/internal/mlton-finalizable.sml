(* Finalizers run after an explicit collection, when enough new values have been made, and at exit. *)
structure WeftMLtonFinalizable :> MLTON_FINALIZABLE =
struct
  (* The value is finalized once `token` is unreachable. `waiting` counts the values that must go before it. *)
  type 'a t = {value : 'a, token : unit ref, finalizers : ('a -> unit) list ref, waiting : int64 ref}
  type entry = {token : unit ref WeftMLtonWeak.t, finalize : unit -> unit, waiting : int64 ref}

  val entries : entry list ref = ref []
  val untilSweep : int64 ref = ref 1024
  val started = ref false
  val lock = WeftLock.new ()

  fun locked action = WeftLock.holding lock action

  (* Finalizes the entries that are due, and says whether there were any. *)
  fun sweep isDue =
    let
      val due =
        locked (fn () =>
          let val (due, rest) = List.partition isDue (!entries)
          in entries := rest; untilSweep := WeftIndex.listLength rest + 1024; due end)
    in
      app (fn entry : entry => #finalize entry ()) due; not (null due)
    end

  fun isDead (entry : entry) = not (isSome (WeftMLtonWeak.get (#token entry)))

  (* Top-level values stay reachable to the end, so what is left then is finalized too. *)
  fun atExit () =
    if null (!entries) then ()
    else if (WeftMLtonGC.collectOnly (); sweep isDead) orelse sweep (fn entry => !(#waiting entry) = 0) then atExit ()
    else ()

  fun start () = (WeftMain.atExit atExit; WeftMLtonGC.afterCollection := (fn () => ignore (sweep isDead)))

  fun new value =
    let
      val (token, finalizers, waiting) = (ref (), ref [], ref 0)
      fun finalize () = app (fn finalizer => finalizer value handle _ => ()) (!finalizers)
      val entry = {token = WeftMLtonWeak.new token, finalize = finalize, waiting = waiting}
      fun add () = (entries := entry :: !entries; untilSweep := !untilSweep - 1; !started before started := true)
    in
      if !untilSweep <= 0 then ignore (sweep isDead) else ();
      if locked add then () else start ();
      {value = value, token = token, finalizers = finalizers, waiting = waiting}
    end

  fun touch (finalizable : 'a t) = (_prim "touch" : unit ref -> unit;) (#token finalizable)
  fun addFinalizer ({finalizers, ...} : 'a t, finalizer) = locked (fn () => finalizers := finalizer :: !finalizers)

  fun withValue (finalizable : 'a t, use) =
    (use (#value finalizable) handle e => (touch finalizable; raise e)) before touch finalizable

  fun finalizeBefore (first, second as {waiting, ...} : 'b t) =
    ( locked (fn () => waiting := !waiting + 1)
    ; addFinalizer (first, fn _ => (locked (fn () => waiting := !waiting - 1); touch second)) )
end

(* Coroutines. Nothing pre-empts them, so the atomic state is only a count. *)
structure WeftMLtonThread :> MLTON_THREAD =
struct
  structure Cont = WeftMLtonCont

  structure AtomicState = struct datatype t = NonAtomic | Atomic of int end
  structure Runnable = struct type t = unit -> unit end

  (* Empty once it has been prepared, because a thread runs only once. *)
  type 'a t = 'a Cont.t option ref

  val depth = ref 0
  fun atomicBegin () = depth := !depth + 1
  fun atomicEnd () = if !depth = 0 then raise Fail "Thread.atomicEnd" else depth := !depth - 1
  fun atomicState () = if !depth = 0 then AtomicState.NonAtomic else AtomicState.Atomic (!depth)
  fun atomically action = (atomicBegin (); (action () handle e => (atomicEnd (); raise e)) before atomicEnd ())

  fun take thread = case !thread of SOME k => (thread := NONE; k) | NONE => raise Fail "prepend to a Dead thread"
  fun new body = ref (SOME (Cont.isolate body))
  fun prepend (thread, convert) = ref (SOME (Cont.prepend (take thread, convert)))
  fun prepare (thread, value) : Runnable.t = let val k = take thread in fn () => Cont.throw (k, value) end

  fun atomicSwitch choose =
    Cont.callcc (fn k =>
      let
        val current = ref (SOME k)
        val next : Runnable.t = choose current handle e => (current := NONE; atomicEnd (); raise e)
      in
        atomicEnd (); next (); raise Match
      end)

  fun switch choose = (atomicBegin (); atomicSwitch choose)
end

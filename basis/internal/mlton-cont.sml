structure WeftMLtonCont :> MLTON_CONT =
struct
  (* Runs a computation in the continuation, and never returns. *)
  type 'a t = (unit -> 'a) -> unit

  fun callcc (body : 'a t -> 'a) =
    let
      val () = (_import "weft_uses_continuations" : unit -> unit;) ()
      val handlers = WeftBranch.bequeathHandlers ()
    in
      (_prim "capture" : ('a cont -> 'a) -> 'a;) (fn k =>
        body (fn compute =>
          ( WeftFiber.poll ()
          ; WeftBranch.returnTo handlers
          ; (_prim "resume" : 'a cont * (unit -> 'a) -> unit;) (k, compute) )))
    end

  fun isolate body compute = (body (compute ()); WeftMain.finish ()) handle e => WeftMain.uncaught e
  fun prepend (k, convert) compute = k (fn () => convert (compute ()))
  fun throw' (k : 'a t, compute) = (k compute; raise Match)
  fun throw (k, value) = throw' (k, fn () => value)
end

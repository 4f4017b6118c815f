(* Where exceptions were raised. *)
structure WeftHistory =
struct
  fun history (e : exn) : string list =
    ( (_import "weft_uses_history" : unit -> unit;) ()
    ; String.tokens (fn c => c = #"\n") (WeftMain.backtrace (e, false)) )

  (* For a handler that names its exception, and stores it for another thread to raise. *)
  val keep = _import "weft_keep_trail" : unit -> unit;
end

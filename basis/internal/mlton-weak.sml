structure WeftMLtonWeak :> MLTON_WEAK =
struct
  (* A value that is not an object has nothing to point at, and counts as already gone. *)
  type 'a t = opaque option

  fun new (value : 'a) =
    if (_prim "isObject" : 'a -> bool;) value then
      SOME ((_import "weft_weak_new" collects : opaque -> opaque;) (WeftRaw.cast value))
    else NONE

  fun get NONE = NONE
    | get (SOME weak) =
        let val target = (_import "weft_weak_get" : opaque -> opaque;) weak
        in
          if (_prim "identical" : opaque * opaque -> bool;) (target, (_import "weft_weak_none" : unit -> opaque;) ()) then NONE
          else SOME (WeftRaw.cast target)
        end
end

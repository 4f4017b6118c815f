structure WeftMLtonWeak :> MLTON_WEAK =
struct
  (* A scalar has nothing to point at, and counts as already gone. A tuple, a datatype value or a function may be
     taken apart or copied, so that no one object stands for it: it is kept, since it must never vanish too early. *)
  datatype 'a t = Gone | Kept of 'a | Weak of opaque

  fun new (value : 'a) =
    if (_prim "isObject" : 'a -> bool;) value then
      Weak ((_import "weft_weak_new" collects : opaque -> opaque;) (WeftRaw.cast value))
    else if (_prim "isScalar" : 'a -> bool;) value then Gone
    else Kept value

  fun get Gone = NONE
    | get (Kept value) = SOME value
    | get (Weak weak) =
        let val target = (_import "weft_weak_get" : opaque -> opaque;) weak
        in
          if (_prim "identical" : opaque * opaque -> bool;)
            (target, (_import "weft_weak_none" : unit -> opaque;) ()) then NONE
          else SOME (WeftRaw.cast target)
        end
end

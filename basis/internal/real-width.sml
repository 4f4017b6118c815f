(* Lets one functor body serve both real types. The tests of `isSingle` fold away. *)
functor WeftRealWidthFn (type t) =
struct
  val widen = _prim "convert" : t -> real64;
  val fromDouble = _prim "convert" : real64 -> t;
  val toSingle = _prim "convert" : t -> real32;
  val fromSingle = _prim "convert" : real32 -> t;

  fun isSingle () = (_prim "precision" : t -> int64;) (fromDouble 0.0) = 32

  fun byWidth (single, double) = fromDouble (if isSingle () then single else double)

  fun unary (single, double) x =
    if isSingle () then fromSingle (single (toSingle x)) else fromDouble (double (widen x))

  fun binary (single, double) (x, y) =
    if isSingle () then fromSingle (single (toSingle x, toSingle y))
    else fromDouble (double (widen x, widen y))
end

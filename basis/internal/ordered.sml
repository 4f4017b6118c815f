(* The comparisons of an int, word or character type. *)
functor WeftOrderedFn (eqtype t) =
struct
  val op < = _prim "lt" : t * t -> bool;
  val op <= = _prim "le" : t * t -> bool;
  val op > = _prim "gt" : t * t -> bool;
  val op >= = _prim "ge" : t * t -> bool;

  fun compare (a, b) = if a < b then LESS else if a = b then EQUAL else GREATER
  fun min (a, b) = if a < b then a else b
  fun max (a, b) = if a < b then b else a
end

(* The arithmetic of an int or word type. *)
functor WeftArithmeticFn (eqtype t) =
struct
  val op + = _prim "add" : t * t -> t;
  val op - = _prim "sub" : t * t -> t;
  val op * = _prim "mul" : t * t -> t;
  val op div = _prim "div" : t * t -> t;
  val op mod = _prim "mod" : t * t -> t;
  val ~ = _prim "neg" : t -> t;
end

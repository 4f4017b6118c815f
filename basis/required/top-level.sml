(* The part of the top-level environment that depends on nothing. *)
datatype 'a option = NONE | SOME of 'a
datatype order = LESS | EQUAL | GREATER

exception Chr
exception Domain
exception Empty
exception Fail of string
exception Option
exception Size
exception Span
exception Subscript

val not = _prim "not" : bool -> bool;
val ! = _prim "deref" : 'a ref -> 'a;
val op := = _prim "assign" : 'a ref * 'a -> unit;
val op o = fn (f, g) => fn x => f (g x)
val op before = fn (x, ()) => x

fun ignore _ = ()

fun getOpt (SOME x, _) = x
  | getOpt (NONE, default) = default

fun isSome (SOME _) = true
  | isSome NONE = false

fun valOf (SOME x) = x
  | valOf NONE = raise Option

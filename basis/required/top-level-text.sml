(* These do not go through Char and String, which would bring in scanning and escapes. *)
val op ^ : string * string -> string = WeftVector.append
val concat : string list -> string = WeftVector.concat
val implode : char list -> string = WeftVector.fromList
val size : string -> int = WeftChecked.vectorLength
val str : char -> string = WeftVector.singleton
val substring : string * int * int -> string = WeftChecked.substring
val vector = WeftVector.fromList
val ord = _prim "convert" : char -> int;

fun chr n =
  if WeftIndex.below (WeftIndex.fromInt n, 256) then
    (_prim "convert" : int64 -> char;) (WeftIndex.fromInt n)
  else raise Chr

fun explode (s : string) = WeftVector.toList (WeftVector.window s)

(* An int type of any width, or of none. The tests of `bits` fold away. *)
functor WeftIntFn (eqtype t) : INTEGER =
struct
  val fromInt64 = _prim "convertChecked" : int64 -> t;
  val toInt64 = _prim "convert" : t -> int64;
  fun zero () = (_prim "convert" : int64 -> t;) 0
  fun bits () = (_prim "precision" : t -> int64;) (zero ())

  val toLarge = _prim "convert" : t -> intinf;
  val fromLarge = _prim "convertChecked" : intinf -> t;
  val toInt = _prim "convertChecked" : t -> int;
  val fromInt = _prim "convertChecked" : int -> t;

  fun bound extreme =
    if bits () = 0 then NONE
    else
      let val unused = (_prim "convert" : int64 -> word64;) (64 - bits ())
      in SOME (fromInt64 ((_prim "ashr" : int64 * word64 -> int64;) (extreme, unused))) end

  val precision = if bits () = 0 then NONE else SOME (WeftIndex.toInt (bits ()))
  val minInt = bound ~0x8000000000000000
  val maxInt = bound 0x7FFFFFFFFFFFFFFF

  fun fmt radix n =
    if bits () = 0 then WeftNumeral.formatIntInf (radix, toLarge n)
    else WeftNumeral.format (radix, toInt64 n < 0, WeftDigits.magnitude (toInt64 n))

  fun toString n = if bits () = 0 then fmt StringCvt.DEC n else WeftDigits.decimal (toInt64 n)

  fun scan radix getc stream =
    if bits () = 0 then
      case WeftNumeral.scanIntInf radix getc stream of
        SOME (n, rest) => SOME (fromLarge n, rest)
      | NONE => NONE
    else
      case WeftNumeral.scanInt64 radix getc stream of
        SOME (n, rest) => SOME (fromInt64 n, rest)
      | NONE => NONE

  fun fromString text = StringCvt.scanString (scan StringCvt.DEC) text

  structure Ordered = WeftOrderedFn (type t = t)
  structure Arithmetic = WeftArithmeticFn (type t = t)
  open Ordered Arithmetic

  val quot = _prim "quot" : t * t -> t;
  val rem = _prim "rem" : t * t -> t;
  val abs = _prim "abs" : t -> t;

  fun sign n : int = if n < zero () then ~1 else if n = zero () then 0 else 1
  fun sameSign (a, b) = sign a = sign b

  type int = t
end

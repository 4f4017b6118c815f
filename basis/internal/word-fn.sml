(* A word type of any width. *)
functor WeftWordFn (eqtype t) : WORD =
struct
  val toLarge = _prim "convert" : t -> word64;
  val toLargeX = _prim "convertSigned" : t -> word64;
  val fromLarge = _prim "convert" : word64 -> t;
  val toLargeWord = toLarge
  val toLargeWordX = toLargeX
  val fromLargeWord = fromLarge

  val toInt64X = _prim "convertSigned" : t -> int64;
  val toLargeInt = _prim "convert" : t -> intinf;
  fun toLargeIntX w = (_prim "convert" : int64 -> intinf;) (toInt64X w)
  val fromLargeInt = _prim "convert" : intinf -> t;
  val toInt = _prim "convertChecked" : t -> int;
  fun toIntX w = (_prim "convertChecked" : int64 -> int;) (toInt64X w)
  val fromInt = _prim "convert" : int -> t;

  fun bits () =
    (_prim "convert" : int64 -> word64;) ((_prim "precision" : t -> int64;) (fromLarge 0w0))

  val wordSize = (_prim "convert" : word64 -> int;) (bits ())

  val andb = _prim "andb" : t * t -> t;
  val orb = _prim "orb" : t * t -> t;
  val xorb = _prim "xorb" : t * t -> t;
  val notb = _prim "notb" : t -> t;

  val amount = _prim "convert" : word -> word64;

  fun << (w, n) =
    if amount n < bits () then (_prim "shl" : t * word64 -> t;) (w, amount n) else fromLarge 0w0

  fun >> (w, n) =
    if amount n < bits () then (_prim "shr" : t * word64 -> t;) (w, amount n) else fromLarge 0w0

  fun ~>> (w, n) =
    (_prim "ashr" : t * word64 -> t;) (w, if amount n < bits () then amount n else bits () - 0w1)

  fun fmt radix w = WeftNumeral.format (radix, false, toLarge w)
  fun toString w = fmt StringCvt.HEX w

  fun scan radix getc stream =
    let
      val base = WeftNumeral.base radix
      val stream = WeftNumeral.skipPrefix (base, true) getc (StringCvt.skipWS getc stream)
    in
      case WeftNumeral.scanWord64 base getc stream of
        SOME (w, rest) =>
          if toLarge (fromLarge w) = w then SOME (fromLarge w, rest) else raise Overflow
      | NONE => NONE
    end

  fun fromString text = StringCvt.scanString (scan StringCvt.HEX) text

  structure Ordered = WeftOrderedFn (type t = t)
  structure Arithmetic = WeftArithmeticFn (type t = t)
  open Ordered Arithmetic

  type word = t
end

(* A character type whose codes run from 0 to `greatest ()`. Only ASCII has letters. *)
functor WeftCharFn
  (eqtype t
   val greatest : unit -> word64) : CHAR =
struct
  val code = _prim "convert" : t -> word64;
  val fromCode = _prim "convert" : word64 -> t;
  val ord = _prim "convert" : t -> int;

  fun checked n = if n <= greatest () then fromCode n else raise Chr

  val minChar = fromCode 0w0
  val maxChar = fromCode (greatest ())
  val maxOrd = ord maxChar

  fun chr n = checked ((_prim "convert" : int64 -> word64;) (WeftIndex.fromInt n))
  fun succ c = checked (code c + 0w1)
  fun pred c = checked (code c - 0w1)

  fun within (first, last) c =
    let val ascii = _prim "convert" : char -> word64;
    in code c - ascii first <= ascii last - ascii first end

  fun isAscii c = code c < 0w128
  fun isUpper c = within (#"A", #"Z") c
  fun isLower c = within (#"a", #"z") c
  fun isDigit c = within (#"0", #"9") c
  fun folded c = fromCode ((_prim "orb" : word64 * word64 -> word64;) (code c, 0w32))
  fun isAlpha c = isLower (folded c)
  fun isGraph c = within (#"!", #"~") c
  fun isPrint c = within (#" ", #"~") c

  (* A hexadecimal digit is x, another letter is y, and punctuation is a point. *)
  val classes =
    "                                 ...............xxxxxxxxxx......\
    \.xxxxxxyyyyyyyyyyyyyyyyyyyy......xxxxxxyyyyyyyyyyyyyyyyyyyy.... \
    \                                                                \
    \                                                                "

  fun classOf c =
    if code c < 0w256 then WeftVector.sub (classes, (_prim "convert" : t -> int64;) c) else #" "

  fun isAlphaNum c = classOf c >= #"x"
  fun isHexDigit c = classOf c = #"x"
  fun isPunct c = classOf c = #"."
  fun isCntrl c = isAscii c andalso not (isPrint c)
  fun isSpace c = code c = 0w32 orelse within (#"\t", #"\r") c
  fun toLower c = if isUpper c then fromCode (code c + 0w32) else c
  fun toUpper c = if isLower c then fromCode (code c - 0w32) else c

  (* `contains s` builds a set of the low 8 bits of each code, which is exact for narrow ones. *)
  fun contains s =
    let
      val orb = _prim "orb" : word64 * word64 -> word64;
      val andb = _prim "andb" : word64 * word64 -> word64;
      fun slot c = (_prim "convert" : word64 -> int64;) (code c div 0w64 mod 0w4)
      fun bit c = (_prim "shl" : word64 * word64 -> word64;) (0w1, code c mod 0w64)
      val set = WeftArray.tabulate (4, fn _ => 0w0 : word64)
      fun add c = WeftArray.update (set, slot c, orb (WeftArray.sub (set, slot c), bit c))
    in
      Vector.app add s;
      fn c =>
        andb (WeftArray.sub (set, slot c), bit c) <> 0w0
        andalso (greatest () < 0w256 orelse Vector.exists (fn d => d = c) s)
    end

  fun notContains s = not o contains s

  fun toString c = WeftEscape.toString WeftEscape.Sml (code c)
  fun toCString c = WeftEscape.toString WeftEscape.C (code c)

  fun scanIn language getc stream =
    case WeftEscape.scanChar (language, greatest ()) getc stream of
      SOME (n, rest) => SOME (fromCode n, rest)
    | NONE => NONE

  fun scan getc stream = scanIn WeftEscape.Sml getc stream
  fun fromString text = StringCvt.scanString scan text
  fun fromCString text = StringCvt.scanString (scanIn WeftEscape.C) text

  structure Ordered = WeftOrderedFn (type t = t)
  open Ordered

  type char = t
  type string = t vector
end

(* A real type of either width. A single widens exactly, so what only inspects a value, or has an
   exact result, is written once for doubles. *)
functor WeftRealFn (type t) : REAL =
struct
  structure Width = WeftRealWidthFn (type t = t)
  open Width

  structure Math = WeftMathFn (type t = t)

  val toBits = _prim "bitcast" : real64 -> word64;
  val fromBits = _prim "bitcast" : word64 -> real64;
  val ldexp = _import "ldexp" : real64 * int32 -> real64;

  val radix = 2
  val precision = if isSingle () then 24 else 53

  fun largest () = byWidth (3.4028234663852886E38, 1.7976931348623157E308)
  fun leastNormal () = byWidth (1.1754943508222875E~38, 2.2250738585072014E~308)
  fun zero () = fromDouble 0.0

  val maxFinite = largest ()
  val minNormalPos = leastNormal ()
  val minPos = byWidth (1.401298464324817E~45, 4.9406564584124654E~324)
  val posInf = fromDouble (fromBits 0wx7FF0000000000000)
  val negInf = fromDouble (fromBits 0wxFFF0000000000000)

  val less = _prim "lt" : t * t -> bool;
  val atMost = _prim "le" : t * t -> bool;
  val plus = _prim "add" : t * t -> t;
  val minus = _prim "sub" : t * t -> t;
  val negate = _prim "neg" : t -> t;
  val magnitude = _prim "abs" : t -> t;
  val == = _prim "feq" : t * t -> bool;

  fun != operands = not (== operands)
  fun isNan x = != (x, x)
  fun unordered (x, y) = isNan x orelse isNan y
  fun ?= (x, y) = not (less (x, y) orelse less (y, x))
  fun isFinite x = atMost (magnitude x, largest ())
  fun isNormal x = isFinite x andalso atMost (leastNormal (), magnitude x)

  fun class x =
    if isNormal x then IEEEReal.NORMAL
    else if == (x, zero ()) then IEEEReal.ZERO
    else if isFinite x then IEEEReal.SUBNORMAL
    else if isNan x then IEEEReal.NAN
    else IEEEReal.INF

  fun compare (x, y) =
    if less (x, y) then LESS
    else if less (y, x) then GREATER
    else if == (x, y) then EQUAL
    else raise IEEEReal.Unordered

  fun compareReal (x, y) =
    if less (x, y) then IEEEReal.LESS
    else if less (y, x) then IEEEReal.GREATER
    else if == (x, y) then IEEEReal.EQUAL
    else IEEEReal.UNORDERED

  fun min (x, y) = if atMost (x, y) orelse isNan y then x else y
  fun max (x, y) = if atMost (y, x) orelse isNan y then x else y

  fun sign x =
    if less (zero (), x) then 1
    else if less (x, zero ()) then ~1
    else if isNan x then raise Domain
    else 0

  fun signBit x = toBits (widen x) >= 0wx8000000000000000
  fun sameSign (x, y) = signBit x = signBit y
  fun copySign (x, y) = if signBit y then negate (magnitude x) else magnitude x

  fun checkFloat x = if isFinite x then x else if isNan x then raise Div else raise Overflow

  fun rem (x, y) =
    fromDouble ((_import "fmod" pure : real64 * real64 -> real64;) (widen x, widen y))

  fun *+ (a, b, c) =
    if isSingle () then
      fromSingle
        ((_import "fmaf" pure : real32 * real32 * real32 -> real32;)
           (toSingle a, toSingle b, toSingle c))
    else
      fromDouble
        ((_import "fma" pure : real64 * real64 * real64 -> real64;) (widen a, widen b, widen c))

  fun *- (a, b, c) = *+ (a, b, negate c)

  fun nextAfter (x, towards) =
    if not (isFinite x orelse isNan towards) then x
    else
      binary
        (_import "nextafterf" pure : real32 * real32 -> real32;,
         _import "nextafter" pure : real64 * real64 -> real64;) (x, towards)

  val realFloor = _prim "floor" : t -> t;
  val realCeil = _prim "ceil" : t -> t;
  val realTrunc = _prim "trunc" : t -> t;
  val realRound = _prim "nearest" : t -> t;

  fun split x =
    let
      val whole = realTrunc x
      val frac = if isFinite x orelse isNan x then minus (x, whole) else zero ()
    in
      {whole = whole, frac = copySign (frac, x)}
    end

  fun realMod x = #frac (split x)

  (* Of a finite double other than zero. Multiplying by 2^54 makes a subnormal one normal. *)
  fun manExp x =
    let
      val (x, bias) =
        if abs x < 2.2250738585072014E~308 then (x * 18014398509481984.0, 1076) else (x, 1022)
      val biased = toBits x div 0wx10000000000000 mod 0wx800
    in
      (fromBits (toBits x + (0w1022 - biased) * 0wx10000000000000),
       (_prim "convert" : word64 -> int64;) biased - bias)
    end

  fun toManExp x =
    if isFinite x andalso != (x, zero ()) then
      let val (man, exp) = manExp (widen x)
      in {man = fromDouble man, exp = WeftIndex.toInt exp} end
    else {man = x, exp = 0}

  (* Beyond the clamp every result is zero or infinite already. *)
  fun scale (x, exp : int64) =
    let val clamped = if exp > 4096 then 4096 else if exp < ~4096 then ~4096 else exp
    in fromDouble (ldexp (widen x, (_prim "convert" : int64 -> int32;) clamped)) end

  fun fromManExp {man, exp} = scale (man, WeftIndex.fromInt exp)

  val fromInt64 = _prim "convert" : int64 -> t;
  val truncate = _prim "convert" : real64 -> int64;

  (* Keeps the top 61 bits, and sets the last if any that follows is set, so that the one rounding
     is the hardware's. *)
  fun fromLargeInt n =
    if WeftIntInf.isSmall n then fromInt64 (WeftIntInf.fromSmall n)
    else
      let
        val dropped = WeftIntInf.bitLength n - 61
        val amount = (_prim "convert" : int64 -> word64;) dropped
        val top = WeftIntInf.shiftRight (n, amount)
        val sticky = if WeftIntInf.shiftLeft (top, amount) = n then 0 else 1
        val bits = (_prim "orb" : int64 * int64 -> int64;) (WeftIntInf.fromSmall top, sticky)
      in
        scale (fromInt64 bits, dropped)
      end

  fun fromInt n =
    if WeftIndex.intBits () = 0 then fromLargeInt ((_prim "convert" : int -> intinf;) n)
    else fromInt64 (WeftIndex.fromInt n)

  fun noInteger x = if isNan x then Domain else Overflow

  fun wholeToLargeInt x =
    if abs (widen x) < 9223372036854775808.0 then WeftIntInf.fromInt64 (truncate (widen x))
    else if isFinite x then
      let val (man, exp) = manExp (widen x)
      in
        WeftIntInf.shiftLeft
          (WeftIntInf.fromInt64 (truncate (man * 9007199254740992.0)),
           (_prim "convert" : int64 -> word64;) (exp - 53))
      end
    else raise noInteger x

  fun wholeToInt x =
    let val limit = if WeftIndex.intBits () = 32 then 2147483648.0 else 9223372036854775808.0
    in
      if widen x >= ~limit andalso widen x < limit then WeftIndex.toInt (truncate (widen x))
      else if WeftIndex.intBits () = 0 then (_prim "convert" : intinf -> int;) (wholeToLargeInt x)
      else raise noInteger x
    end

  fun rounded IEEEReal.TO_NEAREST x = realRound x
    | rounded IEEEReal.TO_NEGINF x = realFloor x
    | rounded IEEEReal.TO_POSINF x = realCeil x
    | rounded IEEEReal.TO_ZERO x = realTrunc x

  fun floor x = wholeToInt (realFloor x)
  fun ceil x = wholeToInt (realCeil x)
  fun trunc x = wholeToInt (realTrunc x)
  fun round x = wholeToInt (realRound x)
  fun toInt mode x = wholeToInt (rounded mode x)
  fun toLargeInt mode x = wholeToLargeInt (rounded mode x)

  val toLarge = widen

  fun fromLarge mode x =
    if isSingle () then
      fromSingle
        ((_import "weft_real_narrow" pure : real64 * int64 -> real32;) (x, WeftRounding.code mode))
    else fromDouble x

  fun fmt style =
    let val format = WeftRealText.format (style, isSingle ())
    in fn x => format (widen x) end

  fun toString x = WeftRealText.toString (widen x)

  fun scan getc stream =
    case WeftRealLexer.scan getc stream of
      SOME (number, rest) => SOME (fromDouble (WeftRealText.value (isSingle (), number)), rest)
    | NONE => NONE

  fun fromString text = StringCvt.scanString scan text

  fun toDecimal x =
    let val {digits, exp, ...} = valOf (IEEEReal.fromString (fmt StringCvt.EXACT x))
    in {class = class x, sign = signBit x, digits = digits, exp = exp} end

  fun fromDecimal decimal =
    case WeftRealText.fromDecimal (isSingle (), decimal) of
      SOME x => SOME (fromDouble x)
    | NONE => NONE

  type real = t

  val op + = plus
  val op - = minus
  val op * = _prim "mul" : t * t -> t;
  val op / = _prim "fdiv" : t * t -> t;
  val ~ = negate
  val abs = magnitude
  val op < = less
  val op <= = atMost
  val op > = _prim "gt" : t * t -> bool;
  val op >= = _prim "ge" : t * t -> bool;
end

(* IntInf arithmetic: inline where everything fits in 63 bits, and in the runtime otherwise. The
   compiler calls these for the operators and conversions at intinf, so they use none of those. *)
structure WeftIntInf =
struct
  val isSmall = _prim "isSmall" : intinf -> bool;
  val fromSmall = _prim "fromSmall" : intinf -> int64;
  val toSmall = _prim "toSmall" : int64 -> intinf;

  fun bothSmall (a, b) = isSmall a andalso isSmall b

  local
    val wrapAdd = _prim "wrapAdd" : int64 * int64 -> int64;
    val wrapSub = _prim "wrapSub" : int64 * int64 -> int64;
    val wrapMul = _prim "wrapMul" : int64 * int64 -> int64;
    val mulOverflows = _prim "mulOverflows" : int64 * int64 -> bool;
    val identical = _prim "identical" : intinf * intinf -> bool;

    val bigAdd = _import "weft_int_add" collects : intinf * intinf -> intinf;
    val bigSub = _import "weft_int_sub" collects : intinf * intinf -> intinf;
    val bigMul = _import "weft_int_mul" collects : intinf * intinf -> intinf;
    val bigQuot = _import "weft_int_quot" collects : intinf * intinf -> intinf;
    val bigRem = _import "weft_int_rem" collects : intinf * intinf -> intinf;
    val bigDiv = _import "weft_int_div" collects : intinf * intinf -> intinf;
    val bigMod = _import "weft_int_mod" collects : intinf * intinf -> intinf;
    val bigCompare = _import "weft_int_compare" pure : intinf * intinf -> int64;
    val fromParts = _import "weft_int_from_word" collects : word64 * bool -> intinf;
    val lowWord = _import "weft_int_low_word" pure : intinf -> word64;

    fun fits n = wrapAdd (n, 0x4000000000000000) >= 0

    fun nonZero n = if identical (n, toSmall 0) then raise Div else n
  in
    fun fromInt64 n =
      if fits n then toSmall n else fromParts ((_prim "convert" : int64 -> word64;) n, n < 0)

    fun fromWord64 (w : word64) =
      if w < 0wx4000000000000000 then toSmall ((_prim "convert" : word64 -> int64;) w)
      else fromParts (w, false)

    fun toWord64 n =
      if isSmall n then (_prim "convert" : int64 -> word64;) (fromSmall n) else lowWord n

    fun toInt64 n =
      if isSmall n then fromSmall n
      else if (_import "weft_int_fits_word" pure : intinf -> bool;) n then
        (_prim "convert" : word64 -> int64;) (lowWord n)
      else raise Overflow

    fun add (a, b) =
      if bothSmall (a, b) andalso fits (wrapAdd (fromSmall a, fromSmall b)) then
        toSmall (wrapAdd (fromSmall a, fromSmall b))
      else bigAdd (a, b)

    fun sub (a, b) =
      if bothSmall (a, b) andalso fits (wrapSub (fromSmall a, fromSmall b)) then
        toSmall (wrapSub (fromSmall a, fromSmall b))
      else bigSub (a, b)

    fun mul (a, b) =
      if bothSmall (a, b) andalso not (mulOverflows (fromSmall a, fromSmall b))
         andalso fits (wrapMul (fromSmall a, fromSmall b))
      then toSmall (wrapMul (fromSmall a, fromSmall b))
      else bigMul (a, b)

    fun quot (a, b) =
      if bothSmall (a, b) then
        fromInt64 ((_prim "quot" : int64 * int64 -> int64;) (fromSmall a, fromSmall b))
      else bigQuot (a, nonZero b)

    fun rem (a, b) =
      if bothSmall (a, b) then
        toSmall ((_prim "rem" : int64 * int64 -> int64;) (fromSmall a, fromSmall b))
      else bigRem (a, nonZero b)

    fun floorDiv (a, b) =
      if bothSmall (a, b) then fromInt64 (fromSmall a div fromSmall b) else bigDiv (a, nonZero b)

    fun floorMod (a, b) =
      if bothSmall (a, b) then toSmall (fromSmall a mod fromSmall b) else bigMod (a, nonZero b)

    fun lt (a, b) = if bothSmall (a, b) then fromSmall a < fromSmall b else bigCompare (a, b) < 0
    fun le (a, b) = if bothSmall (a, b) then fromSmall a <= fromSmall b else bigCompare (a, b) <= 0

    (* A value that fits is always small, so a small one equals only itself. *)
    fun equal (a, b) =
      if isSmall a orelse isSmall b then identical (a, b) else bigCompare (a, b) = 0

    fun neg n = sub (toSmall 0, n)
    fun abs n = if lt (n, toSmall 0) then neg n else n

    val op div = floorDiv
    val op mod = floorMod

    val gcd = _import "weft_int_gcd" collects : intinf * intinf -> intinf;

    (* The number of bits in the magnitude. *)
    val bitLength = _import "weft_int_bit_length" pure : intinf -> int64;

    val shiftLeft = _import "weft_int_shift_left" collects : intinf * word64 -> intinf;
    val shiftRight = _import "weft_int_shift_right" collects : intinf * word64 -> intinf;
  end
end

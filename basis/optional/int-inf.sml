structure IntInf : INT_INF =
struct
  val isSmall = WeftIntInf.isSmall
  val fromSmall = WeftIntInf.fromSmall
  val toSmall = WeftIntInf.toSmall
  val amount = _prim "convert" : word -> word64;

  (* A multiplication costs less than a second division. *)
  fun divMod (a : intinf, b) = let val q = a div b in (q, a - q * b) end
  fun quotRem (a, b) = let val q = WeftIntInf.quot (a, b) in (q, a - q * b) end

  (* Refuses a result that no memory could hold, before the runtime tries to make it. *)
  fun checkBits (bits : intinf) = if bits > 0x1000000000 then raise Size else ()
  fun bitLength n = toSmall (WeftIntInf.bitLength n)

  fun pow (base : intinf, exponent) =
    let
      val e = (_prim "convert" : int -> intinf;) exponent
      fun power (base : intinf, 0w1) = base
        | power (base, e : word64) =
            let val half = power (base, e div 0w2)
            in if e mod 0w2 = 0w0 then half * half else half * half * base end
      (* The base's factors of two become one shift. *)
      fun large e =
        let val twos = (_prim "ctz" : word64 -> word64;) (WeftIntInf.toWord64 base)
        in
          if twos = 0w0 then power (base, e)
          else WeftIntInf.shiftLeft (power (WeftIntInf.shiftRight (base, twos), e), twos * e)
        end
    in
      if e = 0 orelse base = 1 then 1
      else if base = ~1 then (if e mod 2 = 0 then 1 else ~1)
      else if e < 0 then (if base = 0 then raise Div else 0)
      else if base = 0 then 0
      else if e < 64 then power (base, WeftIntInf.toWord64 e)
      else (checkBits (bitLength base * e); large (WeftIntInf.toWord64 e))
    end

  fun log2 (n : intinf) =
    if n <= 0 then raise Domain
    else (_prim "convertChecked" : int64 -> int;) (WeftIntInf.bitLength n - 1)

  fun bitwise (small, big) (a, b) =
    if WeftIntInf.bothSmall (a, b) then toSmall (small (fromSmall a, fromSmall b)) else big (a, b)

  fun andb operands =
    bitwise
      (_prim "andb" : int64 * int64 -> int64;,
       _import "weft_int_and" collects : intinf * intinf -> intinf;) operands

  fun orb operands =
    bitwise
      (_prim "orb" : int64 * int64 -> int64;,
       _import "weft_int_or" collects : intinf * intinf -> intinf;) operands

  fun xorb operands =
    bitwise
      (_prim "xorb" : int64 * int64 -> int64;,
       _import "weft_int_xor" collects : intinf * intinf -> intinf;) operands

  fun notb (n : intinf) = ~1 - n

  fun << (n : intinf, count) =
    if isSmall n andalso amount count < 0w62 then
      n * toSmall ((_prim "shl" : int64 * word64 -> int64;) (1, amount count))
    else if n = 0 then 0
    else (checkBits (WeftIntInf.fromWord64 (amount count)); WeftIntInf.shiftLeft (n, amount count))

  fun ~>> (n, count) =
    if isSmall n then
      toSmall
        ((_prim "ashr" : int64 * word64 -> int64;)
           (fromSmall n, if amount count < 0w63 then amount count else 0w63))
    else WeftIntInf.shiftRight (n, amount count)

  open LargeInt
end

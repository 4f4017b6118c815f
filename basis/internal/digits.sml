(* Numerals for integers of up to 64 bits. *)
structure WeftDigits =
struct
  local
    open WeftIndex
    structure A = WeftArray
    val quot = _prim "uncheckedQuot" : word64 * word64 -> word64;
    val rem = _prim "uncheckedRem" : word64 * word64 -> word64;
    val shl = _prim "shl" : word64 * word64 -> word64;
    val shr = _prim "shr" : word64 * word64 -> word64;
    val andb = _prim "andb" : word64 * word64 -> word64;
    val times = _prim "wrapMul" : word64 * word64 -> word64;
    val toIndex = _prim "convert" : word64 -> index;
    val toWord = _prim "convert" : index -> word64;

    fun digit d = WeftVector.sub ("0123456789ABCDEF", toIndex d)

    val pairs =
      "00010203040506070809101112131415161718192021222324252627282930313233343536373839\
      \40414243444546474849505152535455565758596061626364656667686970717273747576777879\
      \8081828384858687888990919293949596979899"

    fun putPair (a, at, n) =
      (_prim "setBytes" : char array * index * word16 -> unit;)
        (a, at, (_prim "getBytes" : string * index -> word16;) (pairs, 2 * toIndex n))

    fun decimalWidth n =
      let fun loop (width, limit) =
            if n < limit orelse width = 20 then width else loop (width + 1, times (limit, 0w10))
      in loop (1, 0w10) end

    fun room (negative, width) =
      if negative then
        let val a = A.alloc (width + 1)
        in A.update (a, 0, #"~"); a end
      else A.alloc width
  in
    fun magnitude (n : int64) = toWord (if n < 0 then 0 - n else n)

    fun inDecimal (negative, n : word64) =
      let
        val a = room (negative, decimalWidth n)
        fun fill (stop, n) =
          if n >= 0w100 then
            (putPair (a, stop - 2, rem (n, 0w100)); fill (stop - 2, quot (n, 0w100)))
          else if n >= 0w10 then putPair (a, stop - 2, n)
          else A.update (a, stop - 1, digit n)
      in
        fill (A.length a, n);
        A.freeze a
      end

    (* In the radix whose digits hold `bits` bits each. *)
    fun inPowerOfTwo (bits, negative, n) =
      let
        fun width (w, n) = if n = 0w0 then w else width (w + 1, shr (n, bits))
        val a = room (negative, width (1, shr (n, bits)))
        val mask = toWord (toIndex (shl (0w1, bits)) - 1)
        fun fill (at, n) =
          ( A.update (a, at, digit (andb (n, mask)))
          ; if n > mask then fill (at - 1, shr (n, bits)) else () )
      in
        fill (A.length a - 1, n);
        A.freeze a
      end

    fun decimal n = inDecimal (n < 0, magnitude n)
  end
end

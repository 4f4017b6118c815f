(* Words of type `t` in byte sequences. Unsafe's structures are made with `checked` false. *)
functor WeftPackWordFn
  (type t
   val isBigEndian : bool
   val checked : bool) : PACK_WORD =
struct
  val toLarge = _prim "convert" : t -> word64;
  val toLargeX = _prim "convertSigned" : t -> word64;
  val fromLarge = _prim "convert" : word64 -> t;

  fun width () = (_prim "precision" : t -> int64;) (fromLarge 0w0) div 8

  val bytesPerElem = WeftIndex.toInt (width ())
  val isBigEndian = isBigEndian

  (* Converts between this order and the machine's, which is little-endian. *)
  fun ordered w =
    let
      val shl = _prim "shl" : t * word64 -> t;
      val shr = _prim "shr" : t * word64 -> t;
      val andb = _prim "andb" : t * t -> t;
      val orb = _prim "orb" : t * t -> t;
      fun swap (bytes, bits, mask) w =
        if width () > bytes then
          orb (shl (andb (w, fromLarge mask), bits), andb (shr (w, bits), fromLarge mask))
        else w
    in
      if isBigEndian then
        swap (4, 0w32, 0wxFFFFFFFF)
          (swap (2, 0w16, 0wxFFFF0000FFFF) (swap (1, 0w8, 0wxFF00FF00FF00FF) w))
      else w
    end

  fun offset (length, i) =
    let
      val i = WeftIndex.fromInt i
      val elements = (_prim "uncheckedQuot" : int64 * int64 -> int64;) (length, width ())
    in
      if not checked orelse WeftIndex.below (i, elements) then WeftIndex.* (i, width ())
      else raise Subscript
    end

  fun inVector (v, i) =
    ordered ((_prim "getBytes" : word8 vector * int64 -> t;) (v, offset (WeftVector.length v, i)))

  fun inArray (a, i) =
    ordered ((_prim "getBytes" : word8 array * int64 -> t;) (a, offset (WeftArray.length a, i)))

  fun subVec place = toLarge (inVector place)
  fun subVecX place = toLargeX (inVector place)
  fun subArr place = toLarge (inArray place)
  fun subArrX place = toLargeX (inArray place)

  fun update (a, i, w) =
    (_prim "setBytes" : word8 array * int64 * t -> unit;)
      (a, offset (WeftArray.length a, i), ordered (fromLarge w))
end

(* Reals of type `t`, through the words of their width. *)
functor WeftPackRealFn
  (type t
   structure Single : PACK_WORD
   structure Double : PACK_WORD) : PACK_REAL =
struct
  structure Width = WeftRealWidthFn (type t = t)
  open Width

  type real = t

  val bytesPerElem = if isSingle () then 4 else 8
  val isBigEndian = Double.isBigEndian

  val low = _prim "convert" : word64 -> word32;
  val extend = _prim "convert" : word32 -> word64;

  fun read (single, double) place =
    if isSingle () then fromSingle ((_prim "bitcast" : word32 -> real32;) (low (single place)))
    else fromDouble ((_prim "bitcast" : word64 -> real64;) (double place))

  fun subVec place = read (Single.subVec, Double.subVec) place
  fun subArr place = read (Single.subArr, Double.subArr) place
  fun fromBytes bytes = subVec (bytes, 0)

  fun update (a, i, x) =
    if isSingle () then
      Single.update (a, i, extend ((_prim "bitcast" : real32 -> word32;) (toSingle x)))
    else Double.update (a, i, (_prim "bitcast" : real64 -> word64;) (widen x))

  fun toBytes x =
    let val a = WeftArray.alloc (if isSingle () then 4 else 8)
    in update (a, 0, x); WeftArray.freeze a end
end

functor WeftPackRealsFn (val checked : bool) =
struct
  local
    structure Big32 = WeftPackWordFn (type t = word32 val isBigEndian = true val checked = checked)
    structure Big64 = WeftPackWordFn (type t = word64 val isBigEndian = true val checked = checked)
    structure Little32 = WeftPackWordFn (type t = word32 val isBigEndian = false val checked = checked)
    structure Little64 = WeftPackWordFn (type t = word64 val isBigEndian = false val checked = checked)
  in
    structure PackRealBig = WeftPackRealFn (type t = real structure Single = Big32 structure Double = Big64)
    structure PackRealLittle = WeftPackRealFn (type t = real structure Single = Little32 structure Double = Little64)
    structure PackReal32Big = WeftPackRealFn (type t = real32 structure Single = Big32 structure Double = Big64)
    structure PackReal32Little = WeftPackRealFn (type t = real32 structure Single = Little32 structure Double = Little64)
    structure PackReal64Big = WeftPackRealFn (type t = real64 structure Single = Big32 structure Double = Big64)
    structure PackReal64Little = WeftPackRealFn (type t = real64 structure Single = Little32 structure Double = Little64)
  end
end

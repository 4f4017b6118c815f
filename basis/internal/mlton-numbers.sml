functor WeftMLtonWord (Word : WORD) =
struct
  type t = Word.word

  val size = Word.wordSize
  fun rol (w, amount : word) =
    let
      val width = (_prim "convert" : int -> word;) size
      val amount = amount mod width
    in
      Word.orb (Word.<< (w, amount), Word.>> (w, width - amount))
    end

  fun ror (w, amount : word) =
    let val width = (_prim "convert" : int -> word;) size in rol (w, width - amount mod width) end

  fun bswap w =
    let
      fun move (0, _, swapped) = swapped
        | move (bytes, w, swapped) =
            move (bytes - 1, Word.>> (w, 0w8), Word.orb (Word.<< (swapped, 0w8), Word.andb (w, Word.fromInt 255)))
    in
      move (size div 8, w, Word.fromInt 0)
    end
end

functor WeftMLtonReal (Real : REAL) =
struct
  type t = Real.real

  fun fromLargeWord w = Real.fromLargeInt ((_prim "convert" : word64 -> intinf;) w)
  fun fromWord w = fromLargeWord ((_prim "convert" : word -> word64;) w)
  fun toLargeWord mode r = (_prim "convertChecked" : intinf -> word64;) (Real.toLargeInt mode r)
  fun toWord mode r = (_prim "convertChecked" : intinf -> word;) (Real.toLargeInt mode r)
end

structure WeftMLtonIntInf =
struct
  type t = intinf

  structure BigWord = Word64
  structure SmallInt = Int64

  (* A big number is its sign, 1 if negative, and then the words of its magnitude from the lowest. *)
  datatype rep = Big of word64 vector | Small of int64

  fun isSmall n = (_prim "isSmall" : intinf -> bool;) n
  fun areSmall (a, b) = isSmall a andalso isSmall b
  val gcd = WeftIntInf.gcd

  fun rep n =
    let fun words n = if n = 0 then [] else Word64.fromLargeInt n :: words (IntInf.~>> (n, 0w64))
    in if isSmall n then Small (Int64.fromLarge n) else Big (vector ((if n < 0 then 0w1 else 0w0) :: words (abs n))) end

  fun fromRep given =
    let
      fun magnitude words =
        Vector.foldri (fn (0, _, n) => n | (_, w, n) => IntInf.<< (n, 0w64) + Word64.toLargeInt w) 0 words
      val n =
        case given of
          Small n => Int64.toLarge n
        | Big words =>
            if Vector.length words > 0 andalso Vector.sub (words, 0) = 0w1 then ~ (magnitude words) else magnitude words
    in
      if rep n = given then SOME n else NONE
    end
end

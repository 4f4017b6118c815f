(* Lengths lie on both sides of each change of algorithm, and words are often all zeros or all ones. *)
fun words 1 = Word64.toLargeInt (oneOf [0w0, 0w1, Word64.notb 0w0, Word64.notb 0w0, randomWord (), randomWord ()])
  | words n = IntInf.<< (words (n div 2), Word.fromInt (64 * (n - n div 2))) + words (n - n div 2)
fun number () =
  let val n = words (1 + below (oneOf [1, 2, 2, 4, 4, 12, 12, 40, 40, 120, 900]))
  in oneOf [n, ~n, IntInf.<< (n, Word.fromInt (below 200)), ~ (IntInf.<< (n, Word.fromInt (below 200)))] end
fun forPairs name holds = property (name, 300) (fn () => holds (number (), number ()))

(* Residues are small integers, whose arithmetic is the machine's. *)
val prime : IntInf.int = 2147483629
fun agrees f (a, b) = f (a, b) mod prime = f (a mod prime, b mod prime) mod prime
val () = forPairs "sum" (agrees op+)
val () = forPairs "difference" (agrees op-)
val () = forPairs "product" (agrees op* )
val () = forPairs "square" (agrees (fn (a, _) => a * a))
val () = property ("power", 100) (fn () => let val e = below 150 in agrees (fn (a, _) => IntInf.pow (a, e)) (words 2 * 4 - 8, 0) end)
val () = property ("power step", 100) (fn () => let val (a, e) = (words 1 - 8, below 150) in IntInf.pow (a, e + 1) = a * IntInf.pow (a, e) end)

fun divides (divide, signOf) (a, b) =
  let fun holds a =
        let val (q, r) = divide (a, b)
        in q * b + r = a andalso abs r < abs b andalso (r = 0 orelse IntInf.sameSign (r, signOf (a, b))) end
  in b = 0 orelse List.all holds [a, a * b, a * b - 1, a * b + 1] end
val () = forPairs "div and mod" (divides (fn p => (op div p, op mod p), #2))
val () = forPairs "quot and rem" (divides (fn p => (IntInf.quot p, IntInf.rem p), #1))

fun wordAt (n, i) = Word64.fromLargeInt (IntInf.~>> (n, Word.fromInt (64 * i)))
fun bitwise (large, small) (a, b) =
  List.all (fn i => wordAt (large (a, b), i) = small (wordAt (a, i), wordAt (b, i))) [0, 1, 2, 3, 4, below 40, below 900, 1000]
val () = forPairs "andb" (bitwise (IntInf.andb, Word64.andb))
val () = forPairs "orb" (bitwise (IntInf.orb, Word64.orb))
val () = forPairs "xorb" (bitwise (IntInf.xorb, Word64.xorb))
val () = forPairs "bits add up" (fn (a, b) => IntInf.xorb (a, b) + 2 * IntInf.andb (a, b) = a + b)

val () =
  forPairs "numerals" (fn (a, _) =>
    let
      val (radix, base) = oneOf [(StringCvt.BIN, 2), (StringCvt.OCT, 8), (StringCvt.DEC, 10), (StringCvt.HEX, 16)]
      val text = IntInf.fmt radix (abs a)
      fun step (c, n) = (n * base + IntInf.fromInt (ord c - (if Char.isDigit c then 48 else 55))) mod prime
    in
      CharVector.foldl step 0 text = abs a mod prime andalso (a = 0 orelse String.sub (text, 0) <> #"0")
      andalso StringCvt.scanString (IntInf.scan radix) ((if a < 0 then "~00" else "") ^ text) = SOME a
      andalso IntInf.fmt radix a = (if a < 0 then "~" else "") ^ text
    end)

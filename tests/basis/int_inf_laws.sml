(* IntInf obeys the laws of arithmetic on both sides of every boundary between its representations. *)
open IntInf
val seed = ref (0w1 : Word64.word)
fun word () = (seed := Word64.+ (Word64.* (!seed, 0w6364136223846793005), 0w1442695040888963407); !seed)
fun random 0 = fromInt 0
  | random words = << (random (Int.- (words, 1)), 0w64) + Word64.toLargeInt (word ())
val edges = List.concat (map (fn n => let val p = pow (2, n) in [p - 1, p, p + 1] end) [0, 31, 61, 62, 63, 64, 127, 128, 512, 576, 1600])
val positive = edges @ map random [1, 1, 2, 3, 7, 8, 9, 17, 24, 25, 60]
val values = positive @ map ~ positive
fun law name holds =
  print (name ^ (if List.all (fn a => List.all (fn b => holds (a, b)) values) values then " holds\n" else " FAILS\n"))
fun division (q, r, source) (a, b) =
  b = 0 orelse q (a, b) * b + r (a, b) = a andalso abs (r (a, b)) < abs b
               andalso (r (a, b) = 0 orelse sameSign (r (a, b), source (a, b)))
val () = law "add" (fn (a, b) => a + b - b = a andalso a - b = ~ (b - a))
val () = law "mul" (fn (a, b) => (a + b) * (a - b) = a * a - b * b)
val () = law "div" (division (op div, op mod, #2))
val () = law "quot" (division (quot, rem, #1))
val () = law "pairs" (fn (a, b) => b = 0 orelse divMod (a, b) = (a div b, a mod b) andalso quotRem (a, b) = (quot (a, b), rem (a, b)))
val () = law "order" (fn (a, b) => compare (a, b) = Int.compare (sign (a - b), 0) andalso (a <= b) = not (b < a))
val () = law "bits" (fn (a, b) => andb (a, b) + orb (a, b) = a + b andalso xorb (a, b) = andb (orb (a, b), notb (andb (a, b))))
val () = law "shifts" (fn (a, _) => List.all (fn n => << (a, Word.fromInt n) = a * pow (2, n) andalso ~>> (a, Word.fromInt n) = a div pow (2, n)) [0, 1, 61, 62, 63, 64, 700])
val () = law "words" (fn (a, _) => Word64.toLargeInt (Word64.fromLargeInt a) = a mod pow (2, 64))
val () = law "int64" (fn (a, _) => Int64.toLarge (Int64.fromLarge a) = a handle Overflow => a >= pow (2, 63) orelse a < ~ (pow (2, 63)))
val () = law "log2" (fn (a, _) => a <= 0 orelse ~>> (a, Word.fromInt (log2 a)) = 1)
val () = law "text" (fn (a, b) => b <> 1 orelse List.all (fn r => StringCvt.scanString (scan r) (fmt r a) = SOME a) [StringCvt.BIN, StringCvt.OCT, StringCvt.DEC, StringCvt.HEX])
val () = print (fmt StringCvt.HEX (foldl op+ 0 (map (fn a => a * a) values) mod pow (10, 60)) ^ "\n")
fun try f = print ((toString (f ()) handle e => exnName e) ^ "\n")
val () = app try [fn () => pow (0, ~1), fn () => pow (~1, ~3), fn () => pow (5, ~1), fn () => pow (0, 0), fn () => pow (~3, 65),
                  fn () => pow (2, 70) div 0, fn () => rem (pow (2, 70), 0), fn () => fromInt (log2 0), fn () => ~ (~4611686018427387904)]

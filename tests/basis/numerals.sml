(* Numerals change width at each power of the radix, and each type refuses what it cannot hold. *)
open StringCvt
fun say xs = print (String.concatWith " " xs ^ "\n")
val powers = List.tabulate (20, fn n => Word64.fromLargeInt (IntInf.pow (10, n)))
val () = say (map (Word64.fmt DEC) (powers @ map (fn p => p - 0w1) powers @ [Word64.notb 0w0]))
val () = app (fn r => say (map (Int64.fmt r) [0, 1, ~1, 7, 8, ~16, 255, valOf Int64.minInt, valOf Int64.maxInt])) [BIN, OCT, DEC, HEX]
fun try show f x = (case f x of SOME n => show n | NONE => "NONE") handle Overflow => "Overflow"
val () = say (map (try Int8.toString Int8.fromString) ["127", "128", "~128", "-129", "+0", "", "~", " \t\n5x"])
val () = say (map (try Word5.toString Word5.fromString) ["1f", "20", "0wx1F", "0x", "g"])
val () = say [Int3.toString (valOf Int3.minInt), Int31.toString (valOf Int31.maxInt), Int.toString (valOf Int17.precision)]
val () = say (map Word8.toString [Word8.<< (0wx81, 0w1), Word8.>> (0wx81, 0w8), Word8.~>> (0wx81, 0w1), Word8.~>> (0wx81, 0w200), Word8.fromInt ~2, Word8.~ 0w1])
val () = say [Int.toString (Word8.toIntX 0wx80), LargeWord.toString (Word5.toLargeX 0wx10), LargeInt.toString (Word64.toLargeIntX (Word64.notb 0w0))]
val () = say (map (try Bool.toString Bool.fromString) [" TRUE", "falsey", "tru"])
val () = say [padLeft #"." 3 "a", padRight #"." 3 "a", padLeft #"." ~1 "a", padLeft #"." 2 "abc"]

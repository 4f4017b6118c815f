(* Reals survive text and large integers, at both widths and in every rounding mode. *)
open StringCvt
fun say xs = print (String.concatWith " " xs ^ "\n")
val modes = [IEEEReal.TO_NEAREST, IEEEReal.TO_NEGINF, IEEEReal.TO_POSINF, IEEEReal.TO_ZERO]
fun inMode f mode = (IEEEReal.setRoundingMode mode; f () before IEEEReal.setRoundingMode IEEEReal.TO_NEAREST)
fun read s = valOf (Real.fromString s)
val samples = map read ["0", "1", "0.1", "~999.9996", "123456.789", "1E~5", "1E22", "4.9E~324", "0.00123", "120000", "1200000"]
val () = app (fn spec => say (map (Real.fmt spec) samples)) [SCI (SOME 3), FIX (SOME 3), FIX (SOME 0), GEN (SOME 5), GEN NONE, EXACT]
val () = app (fn x => say (map (inMode (fn () => Real.fmt (FIX (SOME 1)) x ^ "," ^ Real.fmt (SCI (SOME 0)) x)) modes)) (map read ["9.96", "~9.91", "0.25", "2"])
val () = say (map (Real.fmt EXACT o inMode (fn () => read "~0.1")) modes)
val () = app (fn x => say (map (fn m => Real32.fmt EXACT (Real32.fromLarge m x)) modes)) (map read ["0.1", "~0.1", "1E39", "1E~46", "16777217", "16777219"])
val () = app (fn n => say (map (Real.fmt (FIX (SOME 0)) o inMode (fn () => Real.fromLargeInt n)) modes)) [IntInf.pow (2, 70) + 1, ~ (IntInf.pow (2, 70)) - 1]
fun scan s = case Real.scan Substring.getc (Substring.full s) of
               SOME (x, rest) => Real.toString x ^ "[" ^ Substring.string rest ^ "]"
             | NONE => "NONE"
val () = say (map scan ["1.", "1.e5", ".5", ".e1", "1e", "1e+", "1e~2x", "-INFINITY", "infin", "NaN", "1e999", "1e-999", "+", "007"])
val () = say (map (IEEEReal.toString o valOf o IEEEReal.fromString) ["0.00", "~00120.0340", ".00120e5", "1000", "inf"])
val () = say (map (fn x => Bool.toString (Real.== (valOf (Real.fromDecimal (Real.toDecimal x)), x))) samples)
val () = say (map (fn x => let val {man, exp} = Real.toManExp x in Real.toString man ^ "*" ^ Int.toString exp end) samples)
val () = say (map (Real32.fmt EXACT) [Real32.maxFinite, Real32.minPos, Real32.minNormalPos, Real32.Math.pi, Real32.nextAfter (1.0, 2.0)])
val () = say (map Real.toString [Math.pow (1.0, Real.posInf), Math.pow (1.0, read "nan"), Math.pow (read "nan", 0.0), Real.rem (~7.5, 2.0), Real.realMod ~2.25, Real.min (read "nan", 1.0)])

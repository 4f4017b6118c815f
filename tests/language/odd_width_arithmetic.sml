(* Every operation at narrow widths, against the same operation on unbounded integers. *)
functor Check (I : INTEGER) =
struct
  val (least, most) = (I.toLarge (valOf I.minInt), I.toLarge (valOf I.maxInt))
  val values = List.filter (fn n => least <= n andalso n <= most)
    [least, least + 1, least div 2, ~7, ~4, ~2, ~1, 0, 1, 2, 3, 4, 7, most div 2 + 1, most - 1, most]
  fun outcome f = LargeInt.toString (f ()) handle Overflow => "Overflow" | Div => "Div"
  fun fit n = if least <= n andalso n <= most then n else raise Overflow
  fun agrees (narrow, wide) = List.all (fn a => List.all (fn b =>
      outcome (fn () => I.toLarge (narrow (I.fromLarge a, I.fromLarge b))) = outcome (fn () => fit (wide (a, b))))
    values) values
  val () = print (implode (map (fn pair => if agrees pair then #"." else #"X")
    [(I.+, op+), (I.-, op-), (I.*, op* ), (I.div, op div), (I.mod, op mod), (I.quot, LargeInt.quot),
     (I.rem, LargeInt.rem), (I.~ o #1, ~ o #1), (I.abs o #1, abs o #1), (I.min, LargeInt.min)]) ^ "\n")
end
structure A = Check (Int3)
structure B = Check (Int8)
structure C = Check (Int13)
structure D = Check (Int31)
structure E = Check (Int32)
structure F = Check (Int64)

val ints = [~9, ~8, ~1, 0, 7, 8]
val () = app (fn f => print (String.concatWith " " (map (Int.toString o f) ints) ^ "\n"))
  [fn n => n div 4, fn n => n mod 4, fn n => n div 3, fn n => n mod 3, fn n => n div ~2, fn n => n mod 1]

val w : Word5.word = 0wx13
val () = print (String.concatWith " " (map Word5.toString
  [w + w, w * w, 0w1 - w, Word5.notb w, Word5.<< (w, 0w2), Word5.>> (w, 0w1), Word5.~>> (w, 0w1), w div 0w4, w mod 0w3])
  ^ " " ^ Int.toString (Word5.toIntX w) ^ "\n")

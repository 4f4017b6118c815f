(* flags: --manticore *)
(* The four relaxed rules, and Manticore's numbers. *)
fun plus (x, y) = x + y;
val () = Print.printLn (Double.toString (plus (0.5, ~1.0)));

fun same (x, y) = x = y
fun name (1.0, true) = "first"
  | name (1.00, _) = "second"
  | name (~0.0, _) = "zero"
  | name _ = "other"
val () = List.app (Print.printLn o name) [(1.0, true), (1.0, false), (0.0, true), (0.1, true)]
val () = Print.printLn (Bool.toString (same ([0.5], [0.5]) andalso 16777216.0 + 1.0 = 16777216.0))

val () = Print.printLn (PArray.tos_int (PArray.fromList (~7 div 2::~7 mod 2::nil)))
val () = Print.printLn (Long.toString ((~7 : long) div 2) ^ " " ^ Float.toString (Float.sqrt 2.0))
val cell = Ref.new (fst (1, 2))
val () = (Ref.set (cell, Ref.get cell + nth ([1, 2], 1)); Print.printOrd (48 + Ref.get cell); Print.print "\n")

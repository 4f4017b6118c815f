(* Equality on datatypes, nested types, vectors and long lists. *)
fun show bs = print (implode (map (fn true => #"T" | false => #"F") bs) ^ "\n")

datatype 'a nest = Flat of 'a | Deep of ('a * 'a) nest
val deep = Deep (Deep (Flat ((1, 2), (3, 4))))
val () = show [deep = deep, deep = Deep (Flat (1, 2)), deep = Deep (Deep (Flat ((1, 2), (3, 5)))), Flat "a" <> Flat "b"]

datatype shape = Dot | Blank | Line of int | Box of {w : int, rest : shape, name : string}
fun box (w, rest, name) = Box {w = w, rest = rest, name = name}
val shapes = [Dot, Blank, Line 1, Line 2, box (1, Dot, "a"), box (1, Blank, "a"), box (1, Dot, "b")]
val () = app (fn a => show (map (fn b => a = b) shapes)) shapes
val () = show (map (fn s => s = Dot) shapes @ map (fn s => Blank <> s) shapes)

val cell = ref 1.0
val () = show [(cell, ()) = (cell, ()), [cell] = [ref 1.0], Vector.fromList [[1], []] = Vector.fromList [[1], []],
               Vector.fromList [1] = Vector.fromList [1, 2], Vector.fromList ["a"] = Vector.fromList ["b"],
               SOME (IntInf.pow (2, 100)) = SOME (IntInf.pow (4, 50)), LESS = GREATER]

fun upto (0, list) = list | upto (n, list) = upto (n - 1, n :: list)
val () = show [upto (1000000, []) = upto (1000000, []), upto (1000000, [0]) = upto (1000000, [1])]

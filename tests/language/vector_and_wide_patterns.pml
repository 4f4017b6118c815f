(* Patterns on vectors and on wide strings. *)
fun shape #[] = "empty" | shape #[x, 2] = Int.toString x | shape #[_, _, z] = Int.toString z | shape _ = "other"
val () = print (String.concatWith " " (map shape [#[], #[1, 2], #[1, 3], #[4, 5, 6], #[2]]) ^ "\n")

fun wide ("a\u1235" : WideString.string) = 1 | wide "a\u1234" = 2 | wide "long\u1234" = 3 | wide _ = 0
val () = print (concat (map (Int.toString o wide) ["a\u1234", "a\u1235", "a4", "long\u1234", "lung\u1234"]) ^ "\n")

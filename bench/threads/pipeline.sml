(* A pipeline of generators, which should compile to the loop of pipeline-by-hand.sml. *)
open Generator
val source = make (fn yield => let fun from i : unit = (yield i; from (i + 1)) in from 0 end)
val total = fold op + 0 (take 100000000 (filter (fn x => x mod 3 = 0) (map (fn x => x + 7) source)))
val () = print (Int.toString total ^ "\n")

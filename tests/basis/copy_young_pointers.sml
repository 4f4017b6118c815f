(* A bulk copy between old arrays tells the collector of the young objects among the elements. *)
val (from, to, other) = (Array.array (3000, [0]), Array.array (3000, [0]), Array.array (3000, [0]))
fun round n =
  ( MLton.GC.collect ()
  ; Array.update (other, n, [n, n])
  ; if n mod 2 = 0 then Array.update (from, if n = 0 then 0 else 3001 - n, [n + 1]) else ()
  ; Array.copy {src = from, dst = to, di = 0}
  ; MLton.GC.collect ()
  ; Array.update (other, 0, List.tabulate (100, fn i => i))
  ; print (Int.toString (Array.foldl (fn (l, sum) => sum + hd l) 0 to) ^ "\n") )
val () = app round [0, 1, 2, 3, 4]

(* A long array is filled by copying, here of an object that is still young. *)
fun isFilled n =
  let val a = Array.array (n, [n])
  in MLton.GC.collect (); Array.length a = n andalso Array.all (fn l => l = [n]) a end
val () = print (Bool.toString (List.all isFilled [0, 1, 255, 256, 257, 4096, 4097, 70001]) ^ "\n")

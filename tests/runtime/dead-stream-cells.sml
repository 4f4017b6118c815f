(* Old cells that die while they point to young ones, beside old cells, weakly held ones too, that do not. *)
(* stress: false *)
datatype cell = Cell of int * cell option ref
fun cell n = Cell (n, ref NONE)
fun append (Cell (_, next), n) = let val last = cell n in next := SOME last; last end
fun total (Cell (n, ref NONE), sum) = sum + n
  | total (Cell (n, ref (SOME rest)), sum) = total (rest, sum + n)

val recent = Array.array (100, [0])
val weak = ref (MLton.Weak.new (ref [0]))

fun check i =
  case MLton.Weak.get (!weak) of
    SOME held => (if length (!held) = 1 then () else print "damaged\n"; held := [i])
  | NONE => weak := MLton.Weak.new (ref [i])

(* Stores that swing between old and young overflow the buffer of remembered slots. *)
val swung = Array.array (64, [0])
val ancient = [List.length (CommandLine.arguments ())]
fun swing i = (Array.update (swung, i mod 64, ancient); Array.update (swung, i mod 64, [i]))

(* A queue that holds 500 cells. *)
fun run (i, first as Cell (_, next), last) =
  if i = 3000000 then total (first, 0)
  else
    ( if i mod 1000 = 0 then (Array.update (recent, i div 1000 mod 100, [i, i]); check i) else ()
    ; if i > 1500000 then swing i else ()
    ; run (i + 1, if i < 500 then first else valOf (!next), append (last, i)) )

val () = let val start = cell 0 in print (Int.toString (run (1, start, start)) ^ "\n") end
val () = print (Int.toString (Array.foldl (fn (l, sum) => foldl op + sum l) 0 recent) ^ "\n")
val () = print (Int.toString (Array.foldl (fn (l, sum) => hd l + sum) 0 swung) ^ "\n")

(* Counts the ways to place n queens, forking at every choice. *)
fun sumOver (low, high, f) =
  if high - low = 1 then f low
  else
    let val middle = (low + high) div 2
    in op + (ForkJoin.par (fn () => sumOver (low, middle, f), fn () => sumOver (middle, high, f))) end

fun safe (_, _, []) = true
  | safe (column, distance, queen :: others) =
      queen <> column andalso abs (queen - column) <> distance andalso safe (column, distance + 1, others)

fun solutions size =
  let
    fun place (row, queens) =
      if row = size then 1
      else sumOver (0, size, fn column => if safe (column, 1, queens) then place (row + 1, column :: queens) else 0)
  in
    place (0, [])
  end

fun report size = print (Int.toString size ^ ": " ^ Int.toString (solutions size) ^ "\n")

val () = app report [10, 11, 13]

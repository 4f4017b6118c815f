fun loop (_, 0, total) = total
  | loop (i, left, total) =
      let val x = i + 7
      in if x mod 3 = 0 then loop (i + 1, left - 1, total + x) else loop (i + 1, left, total) end
val () = print (Int.toString (loop (0, 100000000, 0)) ^ "\n")

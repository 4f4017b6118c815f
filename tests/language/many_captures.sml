(* Functions that capture more variables than are passed one by one. *)
fun run seed =
  let
    val (a, b, c, d, e, f) = (seed + 1, seed + 2, seed + 3, seed + 4, seed + 5, seed + 6)
    val (g, h, i, j, k, l) = (a * 2, b * 2, c * 2, d * 2, e * 2, Real.fromInt f)
    exception Stop of int
    fun sum () = a + b + c + d + e + f + g + h + i + j + k + Real.floor l
    fun ping 0 = raise Stop (sum ()) | ping n = pong (n - 1) + a + b + c + d + e + f
    and pong n = ping n + g + h + i + j + k
    and alone x = (x, ping)
    fun tagged x = (x, map (fn y => y + sum () + a) [1, 2], b + c + d + e + f + g + h + i + j + k)
    val (_, first, _) = tagged "s"
    val (_, _, second) = tagged 0w1
  in
    (#2 (alone ()) 3 handle Stop n => n) + foldl op+ second first
  end
val () = app (fn seed => print (Int.toString (run seed) ^ "\n")) [0, 100]

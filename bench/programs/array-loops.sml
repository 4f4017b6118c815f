(* Loops over arrays that fit in the cache, with the overflow and bounds checks that they are written with. *)
val n = 4000
val xs = Array.tabulate (n, fn i => i * 7919 mod 1000)
val ys = Array.tabulate (n, fn i => i mod 13)
val text = CharVector.tabulate (n, fn i => chr (97 + i * i mod 26))
val reals = Array.tabulate (n, real)

fun dot (i, sum) = if i = n then sum else dot (i + 1, sum + Array.sub (xs, i) * Array.sub (ys, i))

fun round k =
  let
    val above = Array.foldl (fn (x, count) => if x > k mod 1000 then count + 1 else count) 0 xs
    val letters = CharVector.foldl (fn (c, count) => if c = #"e" then count + 1 else count) 0 text
  in
    Array.modifyi (fn (i, y) => Array.sub (xs, i) - y + k mod 3) ys;
    Array.modify (fn x => 0.5 * x + 1.0) reals;
    (above + letters + Array.foldl op + 0 ys + dot (0, 0)) mod 1000003
  end

fun run (0, sum) = sum
  | run (k, sum) = run (k - 1, (sum + round k) mod 1000003)

val () = print (Int.toString (run (60000, 0)) ^ " " ^ Real.toString (Array.sub (reals, n - 1)) ^ "\n")

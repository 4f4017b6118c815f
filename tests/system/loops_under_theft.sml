(* Loops whose bodies allocate, fork and loop again are offered to thieves at any point, and still run each index once. *)
fun work n = length (List.tabulate (n, fn i => i))

(* Joins adjacent ranges, so that a gap, an overlap or a swap shows. *)
datatype span = Empty | Span of int * int | Broken
fun join (Empty, other) = other
  | join (other, Empty) = other
  | join (Span (a, b), Span (c, d)) = if b = c then Span (a, d) else Broken
  | join _ = Broken

fun covers n body =
  ForkJoin.reducem join Empty (0, n) (fn i =>
    if body i then Span (i, i + 1) else Broken) = (if n = 0 then Empty else Span (0, n))
fun report (name, ok) = print (name ^ " " ^ Bool.toString ok ^ "\n")
fun sizes limit = List.tabulate (limit, fn n => n)

val () = report ("allocating", List.all (fn n => covers n (fn i => work (i * 37 mod 500) >= 0)) (sizes 200))
val () = report ("nested", covers 3000 (fn i => covers (i mod 23) (fn j => work (20 * j) = 20 * j)))
val () =
  report ("forking", covers 5000 (fn i => op = (ForkJoin.par (fn () => work (i mod 300), fn () => work (i mod 300)))))
val () =
  report ("at the top", ForkJoin.reducem op + 0 (valOf Int.maxInt - 9000, valOf Int.maxInt) (fn _ => work 1) = 9000)

(* Polymorphic functions and values inside functions, with captures, aliases and partial application. *)
fun say s = print (s ^ "\n")
val int = Int.toString

fun outer (x, show) =
  let
    fun pair y = (x, y)
    val same = pair
    val (first, second) = (fn (a, _) => (x, a), fn (_, b) => b)
    val empty = []
    fun both z = let fun inner w = (x, z, w) in (inner 1, inner "s") end
    val ((_, _, n), (_, truth, s)) = both true
  in
    concat [show (#1 (same 1)), #2 (pair "p"), #2 (first ("f", 0)), int (second ((), 2)),
            int (length (1 :: empty) + length ("" :: empty)), int n, s, Bool.toString truth]
  end
val () = say (outer (7, int))
val () = say (outer ("x", fn s => s))

fun ('a) boxed (x : 'a) =
  let datatype t = Leaf | Node of 'a * u and u = Wrap of t
      fun count Leaf = 0 | count (Node (_, Wrap t)) = 1 + count t
  in count (Node (x, Wrap (Node (x, Wrap Leaf)))) end
val () = say (int (boxed 1.5 + boxed "a"))

fun even (0, x) = x | even (n, x) = (odd (n - 1); x)
and odd 0 = () | odd n = ignore (count n)
and count n = n
val () = say (even (3, "a") ^ int (even (2, 4)))

fun three a b c = (say "called"; a ^ b ^ c)
val one = three "1"
val two = one "2"
val () = (say "before"; say (two "3"); say (one "4" "5"))
fun staged a = (say "stage"; fn b => a + b)
val add1 = staged 1
val () = say (int (add1 2 + staged 3 4))

val cell = ref 1
val read = fn ref n => fn () => n
val early = read cell
val () = (cell := 2; say (int (early ())))

val () = (let val SOME _ = NONE : 'a option in say "bound" end) handle Bind => say "Bind"
val () = say (concat (map #name [{name = "a", age = 1}]) ^ int (valOf (hd (map SOME [5]))))

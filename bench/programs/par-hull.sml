(* Convex hulls by quickhull, over a small library of parallel sequences of boxed points. *)
val rounds = 5

structure Seq =
struct
  val grain = 2000

  fun tabulate (0, _) = Array.fromList []
    | tabulate (n, f) =
        let val result = Array.array (n, f 0)
        in ForkJoin.parfor grain (1, n) (fn i => Array.update (result, i, f i)); result end

  fun reduce combine zero f items =
    let
      fun fold (i, high, total) = if i = high then total else fold (i + 1, high, combine (total, f (Array.sub (items, i))))
      fun range (low, high) =
        if high - low <= grain then fold (low, high, zero)
        else
          let val middle = (low + high) div 2
          in combine (ForkJoin.par (fn () => range (low, middle), fn () => range (middle, high))) end
    in
      range (0, Array.length items)
    end

  fun filter keep items =
    let
      val n = Array.length items
      val blocks = Array.array ((n + grain - 1) div grain, [])
      fun eachBlock f = ForkJoin.parfor 1 (0, Array.length blocks) f
      fun sift b =
        ArraySlice.foldr (fn (x, kept) => if keep x then x :: kept else kept) []
          (ArraySlice.slice (items, b * grain, SOME (Int.min (grain, n - b * grain))))
      val () = eachBlock (fn b => Array.update (blocks, b, sift b))
      val starts = Array.array (Array.length blocks, 0)
      val total = Array.foldli (fn (b, kept, at) => (Array.update (starts, b, at); at + length kept)) 0 blocks
      val result = if total = 0 then Array.fromList [] else Array.array (total, Array.sub (items, 0))
      fun put (x, at) = (Array.update (result, at, x); at + 1)
    in
      eachBlock (fn b => ignore (foldl put (Array.sub (starts, b)) (Array.sub (blocks, b))));
      result
    end
end

type point = {x : real, y : real}

(* Twice the signed area of a triangle: positive when r is to the left of the line from p to q. *)
fun area (p : point, q : point) (r : point) = (#x q - #x p) * (#y r - #y p) - (#y q - #y p) * (#x r - #x p)

fun best score points =
  let fun better (a as (s : real, _), b as (t, _)) = if t > s then b else a
  in #2 (Seq.reduce better (Real.negInf, Array.sub (points, 0)) (fn p => (score p, p)) points) end

fun side (p, q, candidates) =
  let
    val outside = Seq.filter (fn r => area (p, q) r > 0.0) candidates
  in
    if Array.length outside = 0 then [p]
    else
      let val far = best (area (p, q)) outside
      in op @ (ForkJoin.par (fn () => side (p, far, outside), fn () => side (far, q, outside))) end
  end

fun hull points =
  let val (left, right) = (best (fn p : point => ~ (#x p)) points, best #x points)
  in op @ (ForkJoin.par (fn () => side (left, right, points), fn () => side (right, left, points))) end

fun uniform i =
  let fun mix w = Word32.xorb (w, Word32.>> (w, 0w16)) * 0wx45D9F3B
  in real (Word32.toInt (Word32.>> (mix (mix (Word32.fromInt i)), 0w8))) / 16777216.0 end

(* A point of the unit disc, from a rational parametrisation of the circle. *)
fun pointInDisc i =
  let
    val t = 2.0 * uniform (2 * i) - 1.0
    val scale = Math.sqrt (uniform (2 * i + 1)) / (1.0 + t * t)
  in
    {x = (if i mod 2 = 0 then scale else ~scale) * (1.0 - t * t), y = scale * 2.0 * t}
  end

fun corners round = length (hull (Seq.tabulate (1000000, fn i => pointInDisc (round * 1000000 + i))))

val () = print (String.concatWith " " (List.tabulate (rounds, Int.toString o corners)) ^ "\n")

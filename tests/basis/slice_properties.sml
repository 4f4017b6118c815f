(* Slices against lists. Bounds are often just out of range, or extreme. *)
fun bound n = if below 12 = 0 then oneOf [~1, valOf Int.maxInt, valOf Int.minInt] else below (n + 2)
fun range n = (bound n, if below 3 = 0 then NONE else SOME (bound n))
fun part (list, (start, count)) =
  case count of NONE => List.drop (list, start) | SOME count => List.take (List.drop (list, start), count)
fun outcome f = SOME (f ()) handle Subscript => NONE
fun same (f, g) = outcome f = outcome g
fun slice make (base, (start, count)) = make (base, start, count)

fun check (kind, element : int -> ''a) =
  let
    fun holds name test = property (name ^ " of " ^ kind, 1000) (fn () => test (List.tabulate (below 40, element)))
    fun ofVector s = VectorSlice.foldr op:: [] s
    fun ofArray a = Array.foldr op:: [] a
  in
    holds "subslice" (fn list =>
      let val (outer, inner) = (range (length list), range (length list div 2))
      in
        same (fn () => ofVector (slice VectorSlice.subslice (slice VectorSlice.slice (Vector.fromList list, outer), inner)),
              fn () => part (part (list, outer), inner))
      end);
    holds "sub" (fn list =>
      let val (r, i) = (range (length list), bound (length list div 2))
      in same (fn () => ArraySlice.sub (slice ArraySlice.slice (Array.fromList list, r), i), fn () => List.nth (part (list, r), i)) end);
    holds "concat" (fn list =>
      let val (v, ranges) = (Vector.fromList list, List.tabulate (below 4, fn _ => range (length list div 2)))
      in
        same (fn () => VectorSlice.concat (map (fn r => slice VectorSlice.slice (v, r)) ranges),
              fn () => Vector.fromList (List.concat (map (fn r => part (list, r)) ranges)))
      end);
    holds "overlapping copy" (fn list =>
      let
        val (a, r, at) = (Array.fromList list, range (length list div 2), bound (length list))
        fun model () =
          let val moved = part (list, r)
          in List.take (list, at) @ moved @ List.drop (List.drop (list, at), length moved) end
      in
        ignore (outcome (fn () => ArraySlice.copy {src = slice ArraySlice.slice (a, r), dst = a, di = at}));
        ofArray a = getOpt (outcome model, list)
      end)
  end

val () = check ("bytes", Word8.fromInt)
val () = check ("strings", Int.toString)
val () = check ("pairs", fn i => (i, [i]))

fun text () = CharVector.tabulate (below (oneOf [6, 30, 150]), fn _ => if below 20 = 0 then #"\200" else #"a")
fun substring () = let val s = text () in Substring.extract (s, below (size s + 1), NONE) end
val () =
  property ("order of substrings", 2000) (fn () =>
    let val (a, b) = (substring (), substring ())
    in Substring.compare (a, b) = List.collate Char.compare (Substring.explode a, Substring.explode b) end)
val () =
  property ("position in substrings", 2000) (fn () =>
    let
      val (whole, wanted) = (substring (), Substring.string (substring ()))
      fun search s = if Substring.isEmpty s orelse Substring.isPrefix wanted s then s else search (Substring.triml 1 s)
    in
      Substring.base (#2 (Substring.position wanted whole)) = Substring.base (search whole)
    end)

(* Frames are in the heap, so plain recursion is safe at any length. Each loop is local to its
   function so that the optimiser can specialise it to `f`. *)
structure List : LIST =
struct
  open WeftIndex

  datatype list = datatype list

  exception Empty = Empty

  fun null [] = true
    | null _ = false

  fun length list = toInt (listLength list)

  fun hd (x :: _) = x
    | hd [] = raise Empty

  fun tl (_ :: rest) = rest
    | tl [] = raise Empty

  fun last [x] = x
    | last (_ :: rest) = last rest
    | last [] = raise Empty

  fun getItem (x :: rest) = SOME (x, rest)
    | getItem [] = NONE

  fun revAppend ([], back) = back
    | revAppend (x :: rest, back) = revAppend (rest, x :: back)

  fun rev list = revAppend (list, [])

  fun append ([], back) = back
    | append (x :: rest, back) = x :: append (rest, back)

  fun front @ [] = front
    | front @ back = append (front, back)

  fun concat [] = []
    | concat (list :: rest) = list @ concat rest

  fun natural n = if n < 0 then raise Subscript else fromInt n

  fun drop (list, n) =
    let
      fun loop (list, 0) = list
        | loop (_ :: rest, n) = loop (rest, n - 1)
        | loop ([], _) = raise Subscript
    in
      loop (list, natural n)
    end

  fun take (list, n) =
    let
      fun loop (_, 0) = []
        | loop (x :: rest, n) = x :: loop (rest, n - 1)
        | loop ([], _) = raise Subscript
    in
      loop (list, natural n)
    end

  fun nth (list, n) =
    case drop (list, n) of
      x :: _ => x
    | [] => raise Subscript

  fun tabulate (n, f) =
    let
      val n = fromInt n
      fun loop i = if i < n then f (toInt i) :: loop (i + 1) else []
    in
      if n < 0 then raise Size else loop 0
    end

  fun app f list =
    let
      fun loop [] = ()
        | loop (x :: rest) = (f x : unit; loop rest)
    in
      loop list
    end

  fun map f list =
    let
      fun loop [] = []
        | loop (x :: rest) = f x :: loop rest
    in
      loop list
    end

  fun mapPartial f list =
    let
      fun loop [] = []
        | loop (x :: rest) = case f x of SOME y => y :: loop rest | NONE => loop rest
    in
      loop list
    end

  fun filter f list =
    let
      fun loop [] = []
        | loop (x :: rest) = if f x then x :: loop rest else loop rest
    in
      loop list
    end

  fun partition f list =
    let
      fun loop ([], yes, no) = (rev yes, rev no)
        | loop (x :: rest, yes, no) =
            if f x then loop (rest, x :: yes, no) else loop (rest, yes, x :: no)
    in
      loop (list, [], [])
    end

  fun foldl f init list =
    let
      fun loop ([], acc) = acc
        | loop (x :: rest, acc) = loop (rest, f (x, acc))
    in
      loop (list, init)
    end

  (* A reversed copy is smaller than a frame for each element, and makes the fold a loop. *)
  fun foldr f init list = foldl f init (rev list)

  fun find f list =
    let
      fun loop [] = NONE
        | loop (x :: rest) = if f x then SOME x else loop rest
    in
      loop list
    end

  fun exists f list =
    let
      fun loop [] = false
        | loop (x :: rest) = f x orelse loop rest
    in
      loop list
    end

  fun all f list = not (exists (fn x => not (f x)) list)

  fun collate f (left, right) =
    let
      fun loop ([], []) = EQUAL
        | loop ([], _) = LESS
        | loop (_, []) = GREATER
        | loop (x :: xs, y :: ys) = case f (x, y) of EQUAL => loop (xs, ys) | order => order
    in
      loop (left, right)
    end
end

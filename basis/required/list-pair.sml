structure ListPair : LIST_PAIR =
struct
  exception UnequalLengths

  (* Each traversal ends by giving one of these what is left of the two lists. *)
  fun anyLengths _ = ()

  fun equalLengths ([], []) = ()
    | equalLengths _ = raise UnequalLengths

  fun foldLeft check f init (left, right) =
    let
      fun loop (x :: xs, y :: ys, acc) = loop (xs, ys, f (x, y, acc))
        | loop (xs, ys, acc) = (check (xs, ys) : unit; acc)
    in
      loop (left, right, init)
    end

  (* As for `List.foldr`, a reversed copy costs less than a frame for each pair. *)
  fun foldRight check f init lists =
    List.foldl (fn ((x, y), acc) => f (x, y, acc)) init (foldLeft check (fn (x, y, pairs) => (x, y) :: pairs) [] lists)

  fun mapping check f (left, right) =
    let
      fun loop (x :: xs, y :: ys) = f (x, y) :: loop (xs, ys)
        | loop (xs, ys) = (check (xs, ys) : unit; [])
    in
      loop (left, right)
    end

  fun foldl f init lists = foldLeft anyLengths f init lists
  fun foldlEq f init lists = foldLeft equalLengths f init lists
  fun foldr f init lists = foldRight anyLengths f init lists
  fun foldrEq f init lists = foldRight equalLengths f init lists
  fun map f lists = mapping anyLengths f lists
  fun mapEq f lists = mapping equalLengths f lists
  fun app f lists = foldl (fn (x, y, ()) => f (x, y)) () lists
  fun appEq f lists = foldlEq (fn (x, y, ()) => f (x, y)) () lists
  fun zip lists = map (fn pair => pair) lists
  fun zipEq lists = mapEq (fn pair => pair) lists

  fun unzip pairs = (List.map (fn (x, _) => x) pairs, List.map (fn (_, y) => y) pairs)

  fun holds atEnd f (left, right) =
    let
      fun loop (x :: xs, y :: ys) = f (x, y) andalso loop (xs, ys)
        | loop (xs, ys) = atEnd (xs, ys)
    in
      loop (left, right)
    end

  fun all f lists = holds (fn _ => true) f lists
  fun allEq f lists = holds (fn ([], []) => true | _ => false) f lists
  fun exists f lists = not (all (fn pair => not (f pair)) lists)
end

(* Backtracking in three styles: exceptions for satisfiability, lazy streams for Sudoku, continuations for a word sum. *)
val rounds = 3

structure Random =
struct
  val state = ref (0wx2545F491 : Word32.word)

  fun below n =
    let fun mix (shift, amount) = state := Word32.xorb (!state, shift (!state, amount))
    in app mix [(Word32.<<, 0w13), (Word32.>>, 0w17), (Word32.<<, 0w5)]; Word32.toInt (Word32.>> (!state, 0w4)) mod n end
end

fun upTo n = List.tabulate (n, fn i => i)
fun without x = List.filter (fn y => y <> x)

structure Sat =
struct
  (* A literal is a variable's number, negated when the variable is. *)
  type clause = int list

  exception Conflict

  fun assume literal (clauses : clause list) =
    List.mapPartial
      (fn clause =>
         if List.exists (fn l => l = literal) clause then NONE
         else case without (~literal) clause of [] => raise Conflict | rest => SOME rest)
      clauses

  (* The variable that occurs most, with short clauses counting more. *)
  fun choose (variables, clauses) =
    let
      val scores = Array.array (variables + 1, 0)
      fun score weight l = Array.update (scores, abs l, Array.sub (scores, abs l) + weight)
    in
      app (fn clause => app (score (if length clause = 2 then 5 else 1)) clause) clauses;
      Array.foldli (fn (v, s, best) => if s > Array.sub (scores, best) then v else best) 0 scores
    end

  fun solve (variables, clauses) =
    let
      fun search ([], model) = model
        | search (clauses, model) =
            let fun try literal = search (assume literal clauses, literal :: model)
            in
              case List.find (null o tl) clauses of
                SOME unit => try (hd unit)
              | NONE => let val v = choose (variables, clauses) in try v handle Conflict => try (~v) end
            end
    in
      SOME (search (clauses, [])) handle Conflict => NONE
    end

  fun problem variables =
    let fun literal _ = (1 + Random.below variables) * (2 * Random.below 2 - 1)
    in (variables, List.tabulate (variables * 43 div 10, fn _ => List.tabulate (3, literal))) end
end

structure Stream =
struct
  datatype 'a cell = Done | More of 'a * 'a t
  withtype 'a t = unit -> 'a cell

  fun empty () = Done
  fun single x () = More (x, empty)
  fun append (first, second) () = case first () of Done => second () | More (x, rest) => More (x, append (rest, second))
  fun each [] _ = empty
    | each (x :: xs) f = fn () => append (f x, each xs f) ()
  fun take (_, 0) = []
    | take (stream, n) = case stream () of Done => [] | More (x, rest) => x :: take (rest, n - 1)
end

signature PUZZLE =
sig
  type state
  type move
  (* NONE when the puzzle is solved. *)
  val moves : state -> move list option
  val play : state * move -> state option
end

functor DepthFirst (Puzzle : PUZZLE) =
struct
  fun solutions state =
    case Puzzle.moves state of
      NONE => Stream.single state
    | SOME moves =>
        Stream.each moves (fn move => case Puzzle.play (state, move) of SOME next => solutions next | NONE => Stream.empty)
end

structure Sudoku =
struct
  type state = {filled : (int * int) list, blanks : (int * int list) list}
  type move = int * int

  fun box cell = cell div 27 * 3 + cell mod 9 div 3
  fun related (a, b) = a div 9 = b div 9 orelse a mod 9 = b mod 9 orelse box a = box b

  fun moves ({blanks = [], ...} : state) = NONE
    | moves {blanks = first :: others, ...} =
        let val (cell, digits) = foldl (fn (a, b) => if length (#2 a) < length (#2 b) then a else b) first others
        in SOME (map (fn digit => (cell, digit)) digits) end

  fun play ({filled, blanks} : state, move as (cell, digit)) =
    let
      fun narrow (blank as (other, digits)) =
        if other = cell then NONE else if related (cell, other) then SOME (other, without digit digits) else SOME blank
      val blanks = List.mapPartial narrow blanks
    in
      if List.exists (null o #2) blanks then NONE else SOME {filled = move :: filled, blanks = blanks}
    end

  (* Keeps about a third of the cells of a full grid, so there is at least one solution. *)
  fun problem () =
    let
      val start = {filled = [], blanks = map (fn cell => (cell, upTo 9)) (upTo 81)}
      fun digit cell = (cell div 9 * 3 + cell div 27 + cell) mod 9
      val clues = List.filter (fn _ => Random.below 100 < 36) (upTo 81)
    in
      foldl (fn (cell, state) => valOf (play (state, (cell, digit cell)))) start clues
    end
end

structure SudokuSearch = DepthFirst (Sudoku)

structure WordSum =
struct
  (* Each letter with what one unit of it adds to the terms minus the total. *)
  fun weights (terms, total) =
    let
      fun add (c, w, []) = [(c, w)]
        | add (c : char, w, (d, v) :: rest) = if c = d then (d, v + w) :: rest else (d, v) :: add (c, w, rest)
      fun word sign (text, found) =
        #2 (CharVector.foldr (fn (c, (place, found)) => (10 * place, add (c, place, found))) (sign, found) text)
    in
      word ~1 (total, foldl (word 1) [] terms)
    end

  fun oneOf [] _ retry = retry ()
    | oneOf (x :: xs) continue retry = continue x (fn () => oneOf xs continue retry)

  fun count (terms, total) =
    let
      val leading = map (fn text => String.sub (text, 0)) (total :: terms)
      val found = ref 0
      fun assign ([], _, sum) retry = (if sum = 0 then found := !found + 1 else (); retry ())
        | assign ((letter, weight) :: rest, free, sum) retry =
            oneOf (if List.exists (fn c => c = letter) leading then without 0 free else free)
              (fn digit => assign (rest, without digit free, sum + weight * digit)) retry
    in
      assign (weights (terms, total), upTo 10, 0) (fn () => !found)
    end
end

val sums = Vector.fromList [(["SEND", "MORE"], "MONEY"), (["BASE", "BALL"], "GAMES"), (["ONE", "ONE", "TWO"], "FOUR")]

fun round i =
  let
    val models = List.mapPartial Sat.solve (List.tabulate (12, fn _ => Sat.problem 90))
    val grids = List.concat (List.tabulate (40, fn _ => Stream.take (SudokuSearch.solutions (Sudoku.problem ()), 50)))
    fun mix ((cell, digit), hash) = (hash * 17 + cell * digit) mod 1000003
    val figures =
      [ length models, foldl op + 0 (List.concat models), length grids
      , foldl (fn ({filled, ...}, hash) => foldl mix hash filled) 0 grids
      , WordSum.count (Vector.sub (sums, i mod Vector.length sums)) ]
  in
    print (String.concatWith " " (map Int.toString figures) ^ "\n")
  end

val () = app round (upTo rounds)

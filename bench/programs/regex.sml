(* Three regular-expression engines, by backtracking, by simulating an automaton and by derivatives, search one log. *)
val logLines = 35000

structure Regex =
struct
  datatype t = Never | Empty | Class of bool * (char * char) list | Then of t * t | Or of t * t | Star of t

  exception Syntax of string

  fun admits (positive, ranges) (c : char) = List.exists (fn (low, high) => low <= c andalso c <= high) ranges = positive

  fun parse pattern =
    let
      fun alternatives input =
        case sequence input of
          (left, #"|" :: rest) => let val (right, rest) = alternatives rest in (Or (left, right), rest) end
        | done => done
      and sequence [] = (Empty, [])
        | sequence (input as c :: _) =
            if Char.contains "|)" c then (Empty, input)
            else
              let
                val (first, rest) = repeats (atom input)
                val (others, rest) = sequence rest
              in
                (if others = Empty then first else Then (first, others), rest)
              end
      and repeats (r, #"*" :: rest) = repeats (Star r, rest)
        | repeats (r, #"+" :: rest) = repeats (Then (r, Star r), rest)
        | repeats (r, #"?" :: rest) = repeats (Or (r, Empty), rest)
        | repeats done = done
      and atom (#"(" :: rest) = (case alternatives rest of (r, #")" :: rest) => (r, rest) | _ => raise Syntax "missing )")
        | atom (#"[" :: #"^" :: rest) = class (false, [], rest)
        | atom (#"[" :: rest) = class (true, [], rest)
        | atom (#"." :: rest) = (Class (false, []), rest)
        | atom (#"\\" :: c :: rest) = (Class (true, [(c, c)]), rest)
        | atom (c :: rest) = (Class (true, [(c, c)]), rest)
        | atom [] = raise Syntax "missing operand"
      and class (positive, ranges, #"]" :: rest) = (Class (positive, ranges), rest)
        | class (positive, ranges, low :: #"-" :: high :: rest) = class (positive, (low, high) :: ranges, rest)
        | class (positive, ranges, c :: rest) = class (positive, (c, c) :: ranges, rest)
        | class (_, _, []) = raise Syntax "missing ]"
    in
      case alternatives (explode pattern) of (r, []) => r | _ => raise Syntax "unmatched )"
    end

  fun anywhere r = Then (Star (Class (false, [])), r)
end

signature ENGINE =
sig
  val name : string
  (* Whether some part of the string matches. *)
  val compile : Regex.t -> string -> bool
end

structure Backtracking : ENGINE =
struct
  open Regex
  val name = "backtracking"

  fun matcher (Never, _) = (fn _ => false)
    | matcher (Empty, next) = next
    | matcher (Class set, next) =
        (fn (s, i) => i < size s andalso admits set (String.sub (s, i)) andalso next (s, i + 1))
    | matcher (Then (a, b), next) = matcher (a, matcher (b, next))
    | matcher (Or (a, b), next) =
        let val (first, second) = (matcher (a, next), matcher (b, next)) in fn at => first at orelse second at end
    | matcher (Star r, next) =
        let
          val body = ref next
          fun loop at = !body at orelse next at
        in
          body := matcher (r, loop);
          loop
        end

  fun compile r = let val run = matcher (anywhere r, fn _ => true) in fn s => run (s, 0) end
end

structure Automaton : ENGINE =
struct
  open Regex
  val name = "automaton"

  datatype action = Accept | Stuck | Read of (char -> bool) * state | Split of state * state
  withtype state = {action : action ref, visited : int ref}

  fun state action : state = {action = ref action, visited = ref ~1}

  fun build (Never, _) = state Stuck
    | build (Empty, next) = next
    | build (Class set, next) = state (Read (admits set, next))
    | build (Then (a, b), next) = build (a, build (b, next))
    | build (Or (a, b), next) = state (Split (build (a, next), build (b, next)))
    | build (Star r, next) = let val loop = state Stuck in #action loop := Split (build (r, loop), next); loop end

  exception Found

  fun compile r =
    let
      val start = build (anywhere r, state Accept)
      val clock = ref 0
      fun enter ({action, visited} : state, live) =
        if !visited = !clock then live
        else
          ( visited := !clock
          ; case !action of
              Accept => raise Found
            | Stuck => live
            | Read edge => edge :: live
            | Split (a, b) => enter (b, enter (a, live)) )
      fun step (c, live) =
        (clock := !clock + 1; foldl (fn ((test, next), live) => if test c then enter (next, live) else live) [] live)
    in
      fn s => (clock := !clock + 1; ignore (CharVector.foldl step (enter (start, [])) s); false) handle Found => true
    end
end

(* Partial derivatives, with each set of them made a state of a table on first use. *)
structure Derivatives : ENGINE =
struct
  open Regex
  val name = "derivatives"

  fun nullable (Then (a, b)) = nullable a andalso nullable b
    | nullable (Or (a, b)) = nullable a orelse nullable b
    | nullable (Star _) = true
    | nullable r = r = Empty

  fun member items item = List.exists (fn other => other = item) items
  fun union (xs, ys) = foldl (fn (x, all) => if member all x then all else x :: all) ys xs
  fun followedBy b = map (fn Empty => b | a => Then (a, b))

  fun derive c (Class set) = if admits set c then [Empty] else []
    | derive c (Then (a, b)) = union (followedBy b (derive c a), if nullable a then derive c b else [])
    | derive c (Or (a, b)) = union (derive c a, derive c b)
    | derive c (Star r) = followedBy (Star r) (derive c r)
    | derive _ _ = []

  datatype state = State of {terms : t list, accepts : bool, moves : state option array}

  fun compile r =
    let
      val states = ref []
      fun intern set =
        case List.find (fn State {terms, ...} => length terms = length set andalso List.all (member terms) set) (!states) of
          SOME known => known
        | NONE =>
            let val new = State {terms = set, accepts = List.exists nullable set, moves = Array.array (256, NONE)}
            in states := new :: !states; new end
      fun move (State {terms, moves, ...}, c) =
        case Array.sub (moves, ord c) of
          SOME next => next
        | NONE =>
            let val next = intern (foldl (fn (term, all) => union (derive c term, all)) [] terms)
            in Array.update (moves, ord c, SOME next); next end
      fun run (State {accepts = true, ...}, _) = true
        | run (state, rest) = case Substring.getc rest of SOME (c, rest) => run (move (state, c), rest) | NONE => false
      val start = intern [anywhere r]
    in
      fn s => run (start, Substring.full s)
    end
end

fun log lines =
  let
    val state = ref (0w99 : Word32.word)
    fun below n = (state := !state * 0w214013 + 0w2531011; Word32.toInt (Word32.>> (!state, 0w14)) mod n)
    fun oneOf choices = List.nth (choices, below (length choices))
    fun number n = Int.toString (below n)
    fun name _ = oneOf ["users", "index", "api", "static", "orders", "v2", "images", "search"]
    fun line _ =
      String.concatWith " "
        [ String.concatWith "." (List.tabulate (4, fn _ => number 256))
        , number 24 ^ ":" ^ number 60
        , oneOf ["GET", "GET", "POST", "PUT", "DELETE"]
        , "/" ^ String.concatWith "/" (List.tabulate (1 + below 4, name)) ^ oneOf [".html", ".png", "", "?id=" ^ number 9999]
        , oneOf ["200", "200", "301", "404", "503"]
        , if below 5 = 0 then name () ^ "@" ^ name () ^ oneOf [".org", ".test"] else "-"
        , CharVector.tabulate (12, fn _ => oneOf (explode "acgt")) ]
  in
    List.tabulate (lines, line)
  end

val patterns =
  [ "[a-z0-9]+@[a-z0-9]+\\.(org|com)", "(POST|PUT) /(api|v2)(/[a-z]+)* [45]0[0-9]", "1[0-9]?\\.[0-9]+\\.[0-9]+\\.2[0-9]+ "
  , "/[^ ]*\\?id=[0-9]*7 ", "(a|c)(a|c|g|t)*ggg?t(ac)+", "images.*static.*\\.png", "2[0-3]:[0-5]?[0-9] DELETE" ]

functor Search (Engine : ENGINE) =
struct
  fun report lines =
    let fun count pattern = Int.toString (length (List.filter (Engine.compile (Regex.parse pattern)) lines))
    in print (String.concatWith " " (Engine.name :: map count patterns) ^ "\n") end
end

structure ByBacktracking = Search (Backtracking)
structure ByAutomaton = Search (Automaton)
structure ByDerivatives = Search (Derivatives)

fun main () =
  let val lines = log logLines
  in app (fn report => report lines) [ByBacktracking.report, ByAutomaton.report, ByDerivatives.report] end

val () = main ()

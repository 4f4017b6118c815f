(* A Prolog interpreter with a trail and success continuations solves a few puzzles that it parses from text. *)
datatype term = Var of term option ref | Slot of int | Fun of string * term list

structure Parse =
struct
  exception Syntax of string

  fun tokens text =
    let
      fun scan (rest, found) =
        let val rest = Substring.dropl Char.isSpace rest
        in
          case Substring.first rest of
            NONE => rev found
          | SOME c =>
              let val (token, rest) =
                if Char.isAlphaNum c then Substring.splitl Char.isAlphaNum rest else Substring.splitAt (rest, 1)
              in scan (rest, Substring.string token :: found) end
        end
    in
      scan (Substring.full text, [])
    end

  (* A clause is its number of variables, its head and its goals. *)
  fun clause text =
    let
      val names = ref []
      fun slot name =
        case List.find (fn (n, _) => n = name) (!names) of
          SOME (_, i) => Slot i
        | NONE => (names := (name, length (!names)) :: !names; slot name)
      fun term (name :: "(" :: rest) =
            (case terms rest of (args, ")" :: rest) => (Fun (name, args), rest) | _ => raise Syntax text)
        | term (name :: rest) = (if Char.isUpper (String.sub (name, 0)) then slot name else Fun (name, []), rest)
        | term [] = raise Syntax text
      and terms input =
        case term input of
          (t, "," :: rest) => let val (ts, rest) = terms rest in (t :: ts, rest) end
        | (t, rest) => ([t], rest)
      val (head, goals) =
        case term (tokens text) of (head, ":" :: "-" :: rest) => (head, #1 (terms rest)) | (head, _) => (head, [])
    in
      (length (!names), head, goals)
    end
end

structure Engine =
struct
  val trail : term option ref list ref = ref []
  val depth = ref 0
  val steps = ref 0

  fun bind (cell, t) = (cell := SOME t; trail := cell :: !trail; depth := !depth + 1; true)
  fun undo mark =
    while !depth > mark do (hd (!trail) := NONE; trail := tl (!trail); depth := !depth - 1)
  fun resolve (Var (ref (SOME t))) = resolve t
    | resolve t = t

  fun unify (a, b) =
    case (resolve a, resolve b) of
      (Var x, t as Var y) => x = y orelse bind (x, t)
    | (Var x, t) => bind (x, t)
    | (t, Var y) => bind (y, t)
    | (Fun (f, xs), Fun (g, ys)) => f = g andalso ListPair.allEq unify (xs, ys)
    | _ => false

  fun instance vars (Slot i) = Vector.sub (vars, i)
    | instance vars (Fun (f, args)) = Fun (f, map (instance vars) args)
    | instance _ t = t
  fun fresh n = instance (Vector.tabulate (n, fn _ => Var (ref NONE)))

  fun solve _ [] succeed = succeed ()
    | solve clausesFor (goal :: goals) succeed =
        app (fn (size, head, body) =>
          let val (mark, copy) = (!depth, fresh size)
          in
            steps := !steps + 1;
            if unify (goal, copy head) then solve clausesFor (map copy body) (fn () => solve clausesFor goals succeed) else ();
            undo mark
          end) (clausesFor goal)

  fun show t =
    case resolve t of
      Fun (f, []) => f
    | Fun (f, args) => f ^ "(" ^ String.concatWith "," (map show args) ^ ")"
    | _ => "_"
end

val program = map Parse.clause
  [ "append(nil, L, L)", "append(c(H, T), L, c(H, R)) :- append(T, L, R)"
  , "reverse(nil, nil)", "reverse(c(H, T), R) :- reverse(T, S), append(S, c(H, nil), R)"
  , "select(X, c(X, T), T)", "select(X, c(H, T), c(H, R)) :- select(X, T, R)"
  , "permute(nil, nil)", "permute(L, c(H, T)) :- select(H, L, R), permute(R, T)"
  , "plus(z, N, N)", "plus(s(M), N, s(R)) :- plus(M, N, R)"
  , "times(z, N, z)", "times(s(M), N, R) :- times(M, N, S), plus(N, S, R)"
  , "atMost(z, N)", "atMost(s(M), s(N)) :- atMost(M, N)"
  , "upto(z, nil)", "upto(s(N), c(N, L)) :- upto(N, L)"
  , "sorted(nil)", "sorted(c(X, nil))", "sorted(c(X, c(Y, T))) :- atMost(X, Y), sorted(c(Y, T))" ]

fun nameOf (Fun (name, _)) = name
  | nameOf _ = ""
val index = foldr (fn (clause as (_, head, _), groups) =>
    case List.partition (fn (name, _) => name = nameOf head) groups of
      ([(name, clauses)], others) => (name, clause :: clauses) :: others
    | _ => (nameOf head, [clause]) :: groups) [] program
fun clausesFor goal = case List.find (fn (name, _) => name = nameOf goal) index of SOME (_, clauses) => clauses | NONE => []

fun numeral 0 = "z"
  | numeral n = "s(" ^ numeral (n - 1) ^ ")"

fun query text =
  let
    val (count, head, goals) = Parse.clause text
    val (copy, answers, letters) = (Engine.fresh count, ref 0, ref 0)
    val head = copy head
  in
    Engine.solve clausesFor (map copy goals) (fn () => (answers := !answers + 1; letters := !letters + size (Engine.show head)));
    print (String.concatWith " " (nameOf head :: map Int.toString [!answers, !letters, !Engine.steps]) ^ "\n")
  end

val () = app query
  [ "slowSort(P) :- upto(" ^ numeral 9 ^ ", L), permute(L, P), sorted(P)"
  , "reversal(H) :- upto(" ^ numeral 400 ^ ", L), reverse(L, c(H, R))"
  , "products(A, B) :- atMost(A, " ^ numeral 30 ^ "), atMost(B, " ^ numeral 30 ^ "), times(A, B, " ^ numeral 120 ^ ")" ]

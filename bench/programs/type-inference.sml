(* Hindley-Milner inference with levels, on generated programs of which many are ill-typed. *)
val rounds = 2000

signature ORDERED = sig type t val compare : t * t -> order end

functor Environment (Key : ORDERED) :>
sig
  type 'a t
  val empty : 'a t
  val add : 'a t * Key.t * 'a -> 'a t
  val find : 'a t * Key.t -> 'a option
end =
struct
  datatype 'a t = Empty | Node of 'a t * Key.t * 'a * 'a t
  val empty = Empty

  fun add (Empty, key, value) = Node (Empty, key, value, Empty)
    | add (Node (left, k, v, right), key, value) =
        case Key.compare (key, k) of
          LESS => Node (add (left, key, value), k, v, right)
        | GREATER => Node (left, k, v, add (right, key, value))
        | EQUAL => Node (left, key, value, right)

  fun find (Empty, _) = NONE
    | find (Node (left, k, v, right), key) =
        case Key.compare (key, k) of LESS => find (left, key) | GREATER => find (right, key) | EQUAL => SOME v
end

structure Env = Environment (struct type t = string val compare = String.compare end)

datatype exp =
  Int of int
| Name of string
| Fn of string * exp
| App of exp * exp
| Tuple of exp list
| If of exp * exp * exp
| Let of string * exp * exp

structure Type =
struct
  datatype t = Var of var ref | Con of string * t list | Bound of int
  and var = Free of int | Link of t

  exception Mismatch of t * t
  exception Circular

  val int = Con ("int", [])
  val bool = Con ("bool", [])
  fun list t = Con ("list", [t])
  fun arrow (a, b) = Con ("->", [a, b])
  fun tuple parts = Con ("*", parts)
  fun fresh level = Var (ref (Free level))

  fun resolve (Var (cell as ref (Link t))) = let val t = resolve t in cell := Link t; t end
    | resolve t = t

  (* The occurs check, which also lowers levels. *)
  fun adjust (cell, level) t =
    case resolve t of
      Var (other as ref (Free l)) => if other = cell then raise Circular else other := Free (Int.min (l, level))
    | Con (_, args) => app (adjust (cell, level)) args
    | _ => ()

  fun unify (a, b) =
    case (resolve a, resolve b) of
      (a as Var (cell as ref (Free level)), b) => if a = b then () else (adjust (cell, level) b; cell := Link b)
    | (a, b as Var _) => unify (b, a)
    | (Con (c, xs), Con (d, ys)) =>
        if c = d andalso length xs = length ys then ListPair.app unify (xs, ys) else raise Mismatch (a, b)
    | _ => raise Mismatch (a, b)

  fun generalise level t =
    let
      val seen = ref []
      fun index cell =
        case List.find (fn (other, _) => other = cell) (!seen) of
          SOME (_, i) => i
        | NONE => (seen := (cell, length (!seen)) :: !seen; index cell)
      fun walk t =
        case resolve t of
          t as Var (cell as ref (Free l)) => if l > level then Bound (index cell) else t
        | Con (c, args) => Con (c, map walk args)
        | t => t
      val body = walk t
    in
      {arity = length (!seen), body = body}
    end

  fun instantiate _ {arity = 0, body} = body
    | instantiate level {arity, body} =
        let
          val vars = Vector.tabulate (arity, fn _ => fresh level)
          fun walk (Bound i) = Vector.sub (vars, i)
            | walk (Con (c, args)) = Con (c, map walk args)
            | walk t = t
        in
          walk body
        end

  fun show t =
    case resolve t of
      Bound i => "'" ^ str (chr (ord #"a" + i mod 26)) ^ (if i < 26 then "" else Int.toString (i div 26))
    | Var _ => "_"
    | Con (c, []) => c
    | Con (c, [arg]) => show arg ^ " " ^ c
    | Con (c, args) => "(" ^ String.concatWith (" " ^ c ^ " ") (map show args) ^ ")"
end

exception Unbound of string

fun infer (env, level) exp =
  case exp of
    Int _ => Type.int
  | Name x => (case Env.find (env, x) of SOME scheme => Type.instantiate level scheme | NONE => raise Unbound x)
  | Fn (x, body) =>
      let val param = Type.fresh level
      in Type.arrow (param, infer (Env.add (env, x, {arity = 0, body = param}), level) body) end
  | App (f, arg) =>
      let val result = Type.fresh level
      in Type.unify (infer (env, level) f, Type.arrow (infer (env, level) arg, result)); result end
  | Tuple parts => Type.tuple (map (infer (env, level)) parts)
  | If (test, yes, no) =>
      let val t = infer (env, level) yes
      in Type.unify (infer (env, level) test, Type.bool); Type.unify (t, infer (env, level) no); t end
  | Let (x, value, body) => infer (Env.add (env, x, scheme (env, level) value), level) body

and scheme (env, level) exp = Type.generalise level (infer (env, level + 1) exp)

val primitives =
  let
    open Type
    infixr 5 -->
    val op --> = arrow
    val (a, b) = (Bound 0, Bound 1)
  in
    [ ("nil", 1, list a), ("cons", 1, a --> list a --> list a), ("head", 1, list a --> a)
    , ("null", 1, list a --> bool), ("map", 2, (a --> b) --> list a --> list b), ("fix", 1, (a --> a) --> a)
    , ("first", 2, tuple [a, b] --> a), ("second", 2, tuple [a, b] --> b), ("plus", 0, int --> int --> int)
    , ("fold", 2, (a --> b --> b) --> b --> list a --> b), ("equal", 1, a --> a --> bool) ]
  end

structure Generate =
struct
  val state = ref (0w1 : Word32.word)
  fun below n = (state := !state * 0w1664525 + 0w1013904223; Word32.toInt (Word32.>> (!state, 0w8)) mod n)
  fun pick names = Name (List.nth (names, below (Int.min (length names, 4 + below 40))))

  fun exp (0, names) = if below 8 = 0 then Int (below 100) else pick names
    | exp (depth, names) =
        let
          val x = "x" ^ Int.toString depth
          fun part () = exp (depth - 1, names)
          fun scoped () = exp (depth - 1, x :: names)
        in
          case below 12 of
            0 => If (App (Name "null", pick names), part (), pick names)
          | 1 => App (pick names, part ())
          | 2 => App (Fn (x, scoped ()), part ())
          | 3 => App (Name "first", Tuple [part (), part ()])
          | 4 => App (App (Name "cons", part ()), Name "nil")
          | 5 => Tuple [part (), pick names]
          | 6 => App (Name "map", Fn (x, scoped ()))
          | n => if n < 10 then Let (x, part (), scoped ()) else Fn (x, scoped ())
        end
end

val (accepted, mismatched, circular, hash) = (ref 0, ref 0, ref 0, ref 0)
fun count cell = cell := !cell + 1

(* Declarations with short types stay in scope for the later ones. *)
fun declare (0, _, _) = ()
  | declare (n, env, names) =
      let
        val name = "f" ^ Int.toString (n * 37 mod 101)
        val result =
          SOME (scheme (env, 0) (Generate.exp (6, names)))
          handle Type.Mismatch _ => (count mismatched; NONE) | Type.Circular => (count circular; NONE)
      in
        case result of
          NONE => declare (n - 1, env, names)
        | SOME (found as {body, ...}) =>
            let val text = Type.show body
            in
              count accepted;
              hash := CharVector.foldl (fn (c, h) => (h * 31 + ord c) mod 1000003) (!hash) text;
              if size text < 80 then declare (n - 1, Env.add (env, name, found), name :: names)
              else declare (n - 1, env, names)
            end
      end

fun main () =
  let
    val env = foldl (fn ((x, n, t), env) => Env.add (env, x, {arity = n, body = t})) Env.empty primitives
    fun repeat 0 = () | repeat n = (declare (100, env, map #1 primitives); repeat (n - 1))
  in
    repeat rounds;
    app (fn (label, cell) => print (label ^ " " ^ Int.toString (!cell) ^ "\n"))
      [("accepted", accepted), ("mismatched", mismatched), ("circular", circular), ("hash", hash)]
  end

val () = main ()

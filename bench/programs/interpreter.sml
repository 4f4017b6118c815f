(* A small Lisp: a reader, a translator to syntax trees, and an evaluator with closures, assignment and exceptions. *)
val rounds = 17

exception Error of string

structure Reader =
struct
  datatype datum = Number of int | Symbol of string | List of datum list

  fun tokens text =
    String.tokens Char.isSpace (String.translate (fn #"(" => " ( " | #")" => " ) " | c => str c) text)

  fun atom token =
    if CharVector.all Char.isDigit token then Number (valOf (Int.fromString token)) else Symbol token

  fun items ([], found) = (rev found, [])
    | items (")" :: rest, found) = (rev found, rest)
    | items ("(" :: rest, found) = let val (inner, rest) = items (rest, []) in items (rest, List inner :: found) end
    | items (token :: rest, found) = items (rest, atom token :: found)

  fun read text = #1 (items (tokens text, []))
end

structure Syntax =
struct
  datatype exp =
    Literal of int
  | Local of int
  | Global of int
  | Assign of int * exp
  | Define of int * exp
  | If of exp * exp * exp
  | Lambda of int * exp
  | Let of exp list * exp
  | Apply of exp * exp list
  | Sequence of exp * exp
  | Try of exp * exp

  val globals : string list ref = ref []

  fun position (name : string) names =
    let fun search (_, []) = NONE
          | search (i, first :: rest) = if first = name then SOME i else search (i + 1, rest)
    in search (0, names) end

  fun global name =
    case position name (!globals) of
      SOME slot => slot
    | NONE => (globals := !globals @ [name]; global name)

  local open Reader in
    fun symbol (Symbol name) = name
      | symbol _ = raise Error "expected a name"

    fun binding (List [name, value]) = (symbol name, value)
      | binding _ = raise Error "bad binding"

    fun translate _ (Number n) = Literal n
      | translate scope (Symbol name) =
          (case position name scope of SOME depth => Local depth | NONE => Global (global name))
      | translate scope (List form) =
          case form of
            [Symbol "if", test, yes, no] => If (translate scope test, translate scope yes, translate scope no)
          | Symbol "lambda" :: List params :: forms =>
              Lambda (length params, body (List.revAppend (map symbol params, scope)) forms)
          | Symbol "define" :: List (Symbol name :: params) :: forms =>
              Define (global name, translate scope (List (Symbol "lambda" :: List params :: forms)))
          | Symbol "let" :: List bindings :: forms =>
              let val (names, values) = ListPair.unzip (map binding bindings)
              in Let (map (translate scope) values, body (List.revAppend (names, scope)) forms) end
          | [Symbol "set!", Symbol name, value] =>
              (case position name scope of
                 SOME depth => Assign (depth, translate scope value)
               | NONE => Define (global name, translate scope value))
          | [Symbol "try", risky, handler] => Try (translate scope risky, translate scope handler)
          | Symbol "begin" :: forms => body scope forms
          | operator :: operands => Apply (translate scope operator, map (translate scope) operands)
          | [] => Global (global "nil")

    and body scope [last] = translate scope last
      | body scope (first :: rest) = Sequence (translate scope first, body scope rest)
      | body _ [] = raise Error "empty body"
  end
end

structure Eval =
struct
  open Syntax

  datatype value =
    Nil
  | Int of int
  | Bool of bool
  | Pair of value * value
  | Closure of int * exp * value ref list
  | Primitive of value list -> value

  exception Throw of value

  val store : value option array = Array.array (256, NONE)

  fun bind (values, env) = foldl (fn (value, env) => ref value :: env) env values

  fun eval _ (Literal n) = Int n
    | eval env (Local depth) = !(List.nth (env, depth))
    | eval _ (Global slot) =
        (case Array.sub (store, slot) of
           SOME value => value
         | NONE => raise Error ("unbound: " ^ List.nth (!globals, slot)))
    | eval env (Assign (depth, e)) = (List.nth (env, depth) := eval env e; Nil)
    | eval env (Define (slot, e)) = (Array.update (store, slot, SOME (eval env e)); Nil)
    | eval env (If (test, yes, no)) = (case eval env test of Bool false => eval env no | _ => eval env yes)
    | eval env (Lambda (arity, e)) = Closure (arity, e, env)
    | eval env (Let (values, e)) = eval (bind (map (eval env) values, env)) e
    | eval env (Apply (f, args)) = apply (eval env f, map (eval env) args)
    | eval env (Sequence (first, second)) = (ignore (eval env first); eval env second)
    | eval env (Try (risky, handler)) = eval env risky handle Throw value => apply (eval env handler, [value])

  and apply (Closure (arity, e, env), args) =
        if length args = arity then eval (bind (args, env)) e else raise Error "wrong number of arguments"
    | apply (Primitive f, args) = f args
    | apply _ = raise Error "not a function"

  fun arithmetic wrap f = Primitive (fn [Int a, Int b] => wrap (f (a, b)) | _ => raise Error "expected two numbers")
  fun unary f = Primitive (fn [value] => f value | _ => raise Error "expected one argument")
  fun part select = unary (fn Pair pair => select pair | _ => raise Error "expected a pair")

  val () =
    app (fn (name, value) => Array.update (store, global name, SOME value))
      [ ("+", arithmetic Int op +), ("-", arithmetic Int op -), ("*", arithmetic Int op * )
      , ("mod", arithmetic Int op mod), ("<", arithmetic Bool op <), ("=", arithmetic Bool op =)
      , ("nil", Nil), ("car", part #1), ("cdr", part #2)
      , ("cons", Primitive (fn [a, b] => Pair (a, b) | _ => raise Error "expected two arguments"))
      , ("null?", unary (fn Nil => Bool true | _ => Bool false))
      , ("throw", unary (fn value => raise Throw value)) ]

  fun show Nil = "()"
    | show (Int n) = Int.toString n
    | show (Bool b) = Bool.toString b
    | show (Pair (a, b)) = "(" ^ show a ^ " . " ^ show b ^ ")"
    | show _ = "<function>"

  fun run text = eval [] (body [] (Reader.read text))
end

val library =
  "(define (fold f acc xs) (if (null? xs) acc (fold f (f acc (car xs)) (cdr xs))))\
  \(define (map f xs) (if (null? xs) nil (cons (f (car xs)) (map f (cdr xs)))))\
  \(define (filter p xs)\
  \  (if (null? xs) nil (if (p (car xs)) (cons (car xs) (filter p (cdr xs))) (filter p (cdr xs)))))\
  \(define (append xs ys) (if (null? xs) ys (cons (car xs) (append (cdr xs) ys))))\
  \(define (range a b) (if (< a b) (cons a (range (+ a 1) b)) nil))\
  \(define (hash xs) (fold (lambda (h x) (mod (+ (* h 31) x) 1000003)) 0 xs))\
  \(define (tak x y z) (if (< y x) (tak (tak (- x 1) y z) (tak (- y 1) z x) (tak (- z 1) x y)) z))\
  \(define (generator seed) (lambda () (set! seed (mod (+ (* seed 75) 74) 65537)) seed))\
  \(define (sort xs)\
  \  (if (null? xs) nil\
  \    (let ((pivot (car xs)))\
  \      (append (sort (filter (lambda (x) (< x pivot)) (cdr xs)))\
  \              (cons pivot (sort (filter (lambda (x) (< pivot x)) (cdr xs))))))))\
  \(define (smallest-factor n)\
  \  (try (fold (lambda (acc d) (if (= (mod n d) 0) (throw d) acc)) n (range 2 40)) (lambda (d) d)))\
  \(define (church n) (lambda (f) (lambda (x) (if (= n 0) x (f (((church (- n 1)) f) x))))))"

fun script round =
  "(let ((next (generator " ^ Int.toString round ^ ")))\
  \  (hash (cons (tak 18 12 6)\
  \        (cons (hash (sort (map (lambda (i) (next)) (range 0 3000))))\
  \        (cons ((((church 9) (church 3)) (lambda (n) (+ n 1))) 0)\
  \              (map smallest-factor (range 2 1500)))))))"

fun main () =
  ( ignore (Eval.run library)
  ; print (String.concatWith " " (List.tabulate (rounds, Eval.show o Eval.run o script)) ^ "\n")
  ; print (Eval.show (Eval.run "(car (tak 1 2))") handle Error message => message ^ "\n") )

val () = main ()

type Int8 = Int8.int and Int16 = Int16.int and Int32 = Int32.int and Int64 = Int64.int and IntInf = IntInf.int
type Word8 = Word8.word and Word16 = Word16.word and Word32 = Word32.word and Word64 = Word64.word
type Real32 = Real32.real and Real64 = Real64.real
type ('a, 'b) arrow = 'a -> 'b
type ('a, 'b) pair = 'a * 'b
type ('a, 'b, 'c) triple = 'a * 'b * 'c
type ('a, 'b, 'c) wide = 'a * 'b * 'c * 'b * Word8 * 'a * Real64
type ('a, 'b) record = {z : 'a, m : Int16, a : 'b}
datatype colour = Red | Green | Blue
datatype 'a box = Box of 'a
datatype ('a, 'b) both = Both of 'a * 'b
datatype ('a, 'b) either = Left of 'a | Right of 'b
datatype 'a tree = Leaf | Node of 'a tree * 'a * 'a tree
datatype ('a, 'b) shape = Dot | Dash | One of 'a | Two of 'b * 'a | Nest of ('a, 'b) shape | Flag of bool * Word8
datatype 'a many = M0 | M1 of 'a | M2 of 'a ref | M3 of 'a * 'a | M4 of string | M5 of 'a many list | M6 of Real32 | M7 of Int64
exception Stop
exception Count of Int64
exception Pair of Word8 * Real64 list

(* The optimiser cannot see through this. *)
fun hide x = Array.sub (Array.array (1, x), 0)
val zero = hide 0 and yes = hide true and no = hide false
(* Where the interpreter runs a program many times, this is made true. The optimiser sees the same code. *)
val isBrief = hide false
fun long n = if isBrief then n div 100 + 2 else n
fun mix (a : Word64, b : Word64) = Word64.xorb (a * 0wx100000001b3, Word64.>> (a, 0w29)) + b + 0w1
fun hashList hash xs = foldl (fn (x, sum) => mix (sum, hash x)) 0w1 xs
fun hashTree _ _ Leaf = 0w2
  | hashTree 0 _ _ = 0w3
  | hashTree depth hash (Node (l, x, r)) = mix (mix (hashTree (depth - 1) hash l, hash x), hashTree (depth - 1) hash r)
fun hashReal (x : Real64) : Word64 =
  if Real64.isNan x then 0w7
  else if Real64.abs x > 1E12 then (if x > 0.0 then 0w8 else 0w9)
  else mix (Word64.fromInt (Real64.trunc (x * 65536.0)), if Real64.signBit x then 0w1 else 0w0)
fun hashExn (e : exn) : Word64 =
  case e of
    Stop => 0w1 | Overflow => 0w2 | Div => 0w3 | Subscript => 0w4 | Match => 0w5 | Bind => 0w6 | Size => 0w7
  | Count n => Word64.fromInt n
  | Pair (w, xs) => mix (Word8.toLarge w, hashList hashReal xs)
  | _ => 0w8
fun first (0, _) = [] | first (_, []) = [] | first (n, x :: xs) = x :: first (n - 1, xs)
fun upTo (i, n, f) = if i < n then (f i; upTo (i + 1, n, f)) else ()
fun twice f x = f (f x)
fun planted (n, f, odd) =
  let val a = Array.tabulate (n, f) in app (fn (i, x) => if i < n then Array.update (a, i, x) else ()) odd; a end
(* Gives `f` a length and two places up to it. One length in eight calls is longer than a strip of a loop. *)
fun overSizes (seed, f) =
  let
    val w = mix (mix (Word64.fromInt seed, 0w7), 0w7)
    fun place (n, shift) = Word64.toInt (Word64.>> (w, shift) mod Word64.fromInt (n + 1))
    fun one (n, p, q) = f (n, p, q) handle e => hashExn e
    fun three n = mix (mix (one (n, n, n), one (n, place (n, 0w8), n)), one (n, place (n, 0w16), place (n, 0w24)))
  in
    mix (hashList three (hide [0, 1, 2 + place (14, 0w32), (if isBrief then 33 else 64) + place (20, 0w40)]),
         if place (7, 0w48) = 0 andalso not isBrief then one (2100, 1024 * (1 + place (1, 0w20)) - 8 + place (60, 0w8), 2100) else 0w0)
  end
functor Repeat (type t val start : t val step : t -> t) = struct fun after 0 = start | after n = step (after (n - 1)) end

(* Records the order of evaluation, and values that an exception would lose. *)
val trace : Word64 ref = ref 0w0
fun note w = trace := mix (!trace, w)

(* For the expressions of the small core. *)
fun withCell (result : Int8 option, cell : Int8) =
  mix (case result of NONE => 0w999 | SOME n => Word64.fromInt (Int8.toInt n), Word64.fromInt (Int8.toInt cell))
fun overEdges f =
  let val edges : Int8 list = [~128, ~1, 0, 2, 127] in hashList (fn x => hashList (fn y => f (x, y)) edges) edges end

(* Calls C directly, as the interpreter has no files. *)
val write = _import "write" : Int32 * string * Int64 -> Int64;
fun report (case', run) =
  let
    val digest = run () handle e => hashExn e
    val line = concat [Int.toString case', " ", Word64.toString digest, " ", Word64.toString (!trace), "\n"]
  in
    trace := 0w0; ignore (write (1, line, size line))
  end

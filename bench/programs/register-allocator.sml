(* A compiler's back end in small: random expressions to three-address code, liveness, colouring, and a check by running both. *)
structure IntSet =
struct
  datatype t = Leaf | Branch of int * t * int * t

  fun height Leaf = 0 | height (Branch (h, _, _, _)) = h
  fun branch (l, x, r) = Branch (1 + Int.max (height l, height r), l, x, r)
  fun rotateLeft (Branch (_, a, x, Branch (_, b, y, c))) = branch (branch (a, x, b), y, c) | rotateLeft t = t
  fun rotateRight (Branch (_, Branch (_, a, x, b), y, c)) = branch (a, x, branch (b, y, c)) | rotateRight t = t
  fun lean Leaf = 0 | lean (Branch (_, l, _, r)) = height l - height r
  fun balance (l, x, r) =
    case height l - height r of
      2 => rotateRight (branch (if lean l < 0 then rotateLeft l else l, x, r))
    | ~2 => rotateLeft (branch (l, x, if lean r > 0 then rotateRight r else r))
    | _ => branch (l, x, r)

  fun add (x, Leaf) = branch (Leaf, x, Leaf)
    | add (x, t as Branch (_, l, y, r)) =
        case Int.compare (x, y) of LESS => balance (add (x, l), y, r) | GREATER => balance (l, y, add (x, r)) | EQUAL => t
  fun least (Branch (_, Leaf, x, _)) = x | least (Branch (_, l, _, _)) = least l | least Leaf = raise Empty
  fun remove (_, Leaf) = Leaf
    | remove (x, Branch (_, l, y, r)) =
        case (Int.compare (x, y), r) of
          (LESS, _) => balance (remove (x, l), y, r)
        | (GREATER, _) => balance (l, y, remove (x, r))
        | (EQUAL, Leaf) => l
        | (EQUAL, _) => let val z = least r in balance (l, z, remove (z, r)) end
  fun member (_, Leaf) = false
    | member (x, Branch (_, l, y, r)) = x = y orelse member (x, if x < y then l else r)
  fun fold _ z Leaf = z
    | fold f z (Branch (_, l, x, r)) = fold f (f (x, fold f z l)) r
end

datatype operator = Plus | Minus | Times | Least
datatype exp = Number of int | Name of string | Binary of operator * exp * exp | Let of string * exp * exp
datatype instruction = Load of {to : int, value : int} | Compute of {to : int, operator : operator, left : int, right : int}

val seed = ref 99
fun below n = (seed := !seed * 48271 mod 2147483647; !seed mod n)

fun generate (0, names) = if null names orelse below 4 = 0 then Number (below 100) else Name (List.nth (names, below (length names)))
  | generate (depth, names) =
      if below 3 = 0 then
        let val name = "v" ^ Int.toString (below 40)
        in Let (name, generate (depth div 2, names), generate (depth - 1, name :: names)) end
      else Binary (List.nth ([Plus, Minus, Times, Least], below 4), generate (depth - 1, names), generate (depth - 1, names))

fun operate Plus (a, b) = (a + b) mod 10007
  | operate Minus (a, b) = (a - b) mod 10007
  | operate Times (a, b) = a * b mod 10007
  | operate Least pair = Int.min pair

fun lookup (name, (key, value) :: rest) = if key = name then value else lookup (name : string, rest)
  | lookup (name, []) = raise Fail ("unbound " ^ name)

fun evaluate _ (Number n) = n
  | evaluate env (Name name) = lookup (name, env)
  | evaluate env (Binary (operator, a, b)) = operate operator (evaluate env a, evaluate env b)
  | evaluate env (Let (name, bound, body)) = evaluate ((name, evaluate env bound) :: env) body

(* The code comes out last instruction first, which is the order that liveness wants. *)
fun flatten exp =
  let
    val (code, temps) = (ref [], ref 0)
    fun emit make = !temps before (code := make (!temps) :: !code; temps := !temps + 1)
    fun walk _ (Number n) = emit (fn to => Load {to = to, value = n})
      | walk env (Name name) = lookup (name, env)
      | walk env (Binary (operator, a, b)) =
          let val (left, right) = (walk env a, walk env b)
          in emit (fn to => Compute {to = to, operator = operator, left = left, right = right}) end
      | walk env (Let (name, bound, body)) = walk ((name, walk env bound) :: env) body
    val result = walk [] exp
  in
    {backwards = !code, temps = !temps, result = result}
  end

fun colour {backwards, temps, result} =
  let
    val neighbours = Array.array (temps, IntSet.Leaf)
    fun link (a, b) = Array.update (neighbours, a, IntSet.add (b, Array.sub (neighbours, a)))
    fun define (to, live) =
      let val live = IntSet.remove (to, live)
      in IntSet.fold (fn (other, ()) => (link (to, other); link (other, to))) () live; live end
    fun step (Load {to, ...}, live) = define (to, live)
      | step (Compute {to, left, right, ...}, live) = IntSet.add (left, IntSet.add (right, define (to, live)))
    val colours = Array.array (temps, NONE)
    fun choose (temp, others) =
      let
        fun note (other, taken) = case Array.sub (colours, other) of SOME c => IntSet.add (c, taken) | NONE => taken
        val taken = IntSet.fold note IntSet.Leaf others
        fun free c = if IntSet.member (c, taken) then free (c + 1) else c
      in
        Array.update (colours, temp, SOME (free 0))
      end
  in
    ignore (foldl step (IntSet.add (result, IntSet.Leaf)) backwards);
    Array.appi choose neighbours;
    Vector.map valOf (Array.vector colours)
  end

fun execute ({backwards, result, temps = _}, colours) =
  let
    val registers = Array.array (1 + Vector.foldl Int.max 0 colours, 0)
    fun get temp = Array.sub (registers, Vector.sub (colours, temp))
    fun set (temp, value) = Array.update (registers, Vector.sub (colours, temp), value)
    fun step (Load {to, value}) = set (to, value)
      | step (Compute {to, operator, left, right}) = set (to, operate operator (get left, get right))
  in
    app step (rev backwards); (get result, Array.length registers)
  end

fun trial (_, (agreed, registers, instructions)) =
  let
    val exp = generate (12, [])
    val code = flatten exp
    val (value, used) = execute (code, colour code)
  in
    (if value = evaluate [] exp then agreed + 1 else agreed, registers + used, instructions + #temps code)
  end

val (agreed, registers, instructions) = foldl trial (0, 0, 0) (List.tabulate (500, fn i => i))
val () = print (String.concatWith " " (map Int.toString [agreed, registers, instructions]) ^ "\n")

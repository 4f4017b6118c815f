(* Exceptions as control flow: backtracking, early exits, failed lookups and handlers that tidy up. *)

exception Stuck
exception Found of int
exception Missing
exception Bad of string

(* Queens, by raising to backtrack. *)
fun queens n =
  let
    fun safe (_, _, []) = true
      | safe (column, gap, other :: rest) =
          other <> column andalso abs (other - column) <> gap andalso safe (column, gap + 1, rest)
    fun place (row, column, board) =
      if row = n then board
      else if column = n then raise Stuck
      else if safe (column, 1, board) then
        place (row + 1, 0, column :: board) handle Stuck => place (row, column + 1, board)
      else place (row, column + 1, board)
  in
    foldl (fn (column, sum) => (31 * sum + column) mod 1000003) 0 (place (0, 0, []))
  end

datatype tree = Leaf | Node of tree * int * tree

fun build (lo, hi) =
  if lo >= hi then Leaf else let val mid = (lo + hi) div 2 in Node (build (lo, mid), 3 * mid, build (mid + 1, hi)) end

(* An insertion that gives up, through all its frames, when the key is there. *)
fun insert (Leaf, key) = Node (Leaf, key, Leaf)
  | insert (Node (left, here, right), key) =
      if key < here then Node (insert (left, key), here, right)
      else if key > here then Node (left, here, insert (right, key))
      else raise Found here

fun depth (Leaf, _) = raise Missing
  | depth (Node (left, here, right), key) =
      if key = here then 0 else 1 + depth (if key < here then left else right, key)

fun repeat (count, step) =
  let fun loop (i, sum) = if i = count then sum else loop (i + 1, (sum + step i) mod 1000003) in loop (0, 0) end

fun lookups count =
  let
    val tree = build (0, 1000)
    fun step i =
      let val key = i * 7919 mod 3000
      in ((ignore (insert (tree, key)); 0) handle Found here => here) + (depth (tree, key) handle Missing => 1) end
  in
    repeat (count, step)
  end

datatype term = Number of int | Add of term * term | Divide of term * term | Scope of term | Try of term * term

val scopes = ref 0

fun eval (Number n) = n
  | eval (Add (a, b)) = eval a + eval b
  | eval (Divide (a, b)) = let val d = eval b in if d = 0 then raise Bad "zero" else eval a div d end
  | eval (Try (a, b)) = (eval a handle Bad _ => eval b)
  | eval (Scope a) =
      (scopes := !scopes + 1; (eval a handle e => (scopes := !scopes - 1; raise e)) before scopes := !scopes - 1)

fun term (0, seed) = Number (seed mod 3)
  | term (size, seed) =
      let fun part k = term (size - 1, (seed * 75 + k) mod 65537)
      in
        case seed mod 5 of
          0 => Try (part 1, part 2)
        | 1 => Divide (part 3, part 4)
        | 2 => Scope (part 5)
        | _ => Add (part 6, part 7)
      end

fun evaluations count =
  let val terms = Vector.tabulate (64, fn seed => term (7, seed + 1))
  in repeat (count, fn i => eval (Vector.sub (terms, i mod 64)) handle Bad text => size text) end

val () = app (fn n => print (Int.toString n ^ "\n")) [queens 24, lookups 4000000, evaluations 3000000 + !scopes]

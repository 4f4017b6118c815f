(* flags: --default-ann 'allowSuccessorML true' *)
(*) Each Successor ML form means what its expansion does.
datatype shape =
  | Dot
  | Square of int
  | Box of int * int

fun
  | width (Square w | Box (w, _)) if w > 0 = w
  | width (Square _ | Box _) = ~1
  | width Dot = 0

signature STREAM = sig datatype cell = Nil | Cons of int * rest withtype rest = unit -> cell end
structure Stream : STREAM = struct datatype cell = Nil | Cons of int * rest withtype rest = unit -> cell end

fun show n = print (Int.toString n ^ "\n")
fun sum #[] = 0
  | sum #[a, b] if (a = b) = 2 * a
  | sum v = Vector.foldl op + 100 v

do app (show o width) [Dot, Square 3, Box (4, 5), Box (0, 1)]
do let val (low, high) = (0b1_01, 1_000)
       val {low = a, high = b} = {high, low}
   in show a; show b; show (Word.toInt 0wb110); end
do app (show o sum) [#[], #[4, 4], #[1, 2]]
do case Stream.Cons (7, fn () => Stream.Nil) of
     | Stream.Cons (n, _) if n < 0 => show 0
     | Stream.Cons (n, _) => show n
     | Stream.Nil => ()

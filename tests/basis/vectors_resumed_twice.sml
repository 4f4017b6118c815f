(* Returning twice into a function that builds a vector leaves the first vector as it was. *)
structure Cont = MLton.Cont

(* Builds three times: straight through, then again from the elements at 2 and at 1. *)
fun thrice show (build : (int -> int) -> 'a) =
  let
    val saved = ref []
    val again = ref [(2, 7), (1, 8)]
    val results = ref []
    fun element i = Cont.callcc (fn k => (saved := !saved @ [k]; i))
    val result = build element
  in
    results := result :: !results;
    case !again of
      (at, x) :: rest => (again := rest; Cont.throw (List.nth (!saved, at), x))
    | [] => print (String.concatWith " " (map show (rev (!results))) ^ "\n")
  end

fun digits v = concat (Vector.foldr (fn (n, rest) => Int.toString n :: rest) [] v)
fun digit n = chr (48 + n)
fun number c = ord c - 48
val source = Vector.fromList [0, 1, 2, 3]

val () = thrice digits (fn f => Vector.tabulate (4, f))
val () = thrice digits (fn f => Vector.map f source)
val () = thrice digits (fn f => Vector.mapi (f o #1) source)
val () = thrice digits (fn f => VectorSlice.map f (VectorSlice.full source))
val () = thrice (digits o Vector.map hd) (fn f => Vector.tabulate (4, fn i => [f i]))
val () = thrice (digits o Vector.fromList) (fn f => List.tabulate (4, f))
val () = thrice (fn s => s) (fn f => CharVector.tabulate (4, digit o f))
val () = thrice (fn s => s) (fn f => String.map (digit o f o number) "0123")
val () = thrice (fn s => s) (fn f => String.translate (Int.toString o f o number) "0123")
val () = thrice (fn s => s) (fn f => Substring.translate (Int.toString o f o number) (Substring.extract ("x0123", 1, NONE)))
val () =
  thrice (fn (v, sum) => digits v ^ "=" ^ Int.toString sum)
    (fn f => MLton.Vector.unfoldi (4, 0, fn (i, sum) => let val x = f i in (x, sum + x) end))

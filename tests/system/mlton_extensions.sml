(* Weak pointers, finalizers, continuations and coroutines behave as MLton documents them. *)
fun say xs = print (String.concatWith " " xs ^ "\n")

val cells = Array.tabulate (2, ref)
val weaks = List.tabulate (2, fn i => MLton.Weak.new (Array.sub (cells, i)))
val () = (Array.update (cells, 1, ref 9); MLton.GC.collect ())
val () = say (map (fn weak => case MLton.Weak.get weak of SOME cell => Int.toString (!cell) | NONE => "gone") weaks)
val () =
  say (map Bool.toString
    [MLton.eq (Array.sub (cells, 0), Array.sub (cells, 0)), MLton.eq (Array.sub (cells, 0), ref 0)])

structure F = MLton.Finalizable
fun finalizable name =
  let val value = F.new name in F.addFinalizer (value, fn name => say ["finalized", name]); value end
fun ordered () =
  let val (first, second) = (finalizable "first", finalizable "second") in F.finalizeBefore (first, second) end
val () = (ordered (); MLton.GC.collect (); say ["between"]; MLton.GC.collect ())

val again = ref NONE
val rounds = ref 0
val () =
  (SMLofNJ.Cont.callcc (fn k => again := SOME k); rounds := !rounds + 1;
    if !rounds < 3 then SMLofNJ.Cont.throw (valOf (!again)) () else ())
val () = say [Int.toString (!rounds)]

structure T = MLton.Thread
val () =
  say [T.switch (fn main =>
    T.prepare (T.new (fn word => T.switch (fn _ => T.prepare (main, word ^ " and back"))), "there"))]

val () =
  say [Word32.toString (MLton.Word32.bswap 0wx12345678), Word8.toString (MLton.Word8.rol (0wx81, 0w9)),
    Word64.toString (MLton.Real64.castToWord 1.0)]
val (squares, next) = MLton.Vector.unfoldi (3, 1, fn (i, n) => (n * n + i, n + 1))
val () = say (map Int.toString (Vector.foldr op :: [next] squares))
val kept = finalizable "at exit"
val () = say (List.tabulate (2, fn _ => Word.toString (MLton.Random.rand ())))
val () = (MLton.Random.srand 0w1; say [MLton.Random.alphaNumString 12])

(* Handlers are deep, nest, and may resume a body once, never or many times. *)
(* heap: 64M *)
(* stress: false *)
fun say s = print (s ^ "\n")
fun ints list = say (String.concatWith " " (map Int.toString list))

val choose : (int list, int) Effect.effect = Effect.new ()
fun every body =
  Effect.try [Effect.on choose (fn (options, k) => List.concat (map (fn x => Effect.resume (k, x)) options))]
    (fn () => [body ()])
val pick = Effect.perform choose
val () = ints (every (fn () => 10 * pick [1, 2, 3] + pick [4, 5]))

(* Resumptions share a `ref`, but neither a list nor a vector under construction. *)
val () = ints (every (fn () => let val count = ref 0 in pick [1, 2, 3]; count := !count + 1; !count end))
val () = app ints (every (fn () => map (fn n => pick [n, ~n]) [1, 2]))
val () = app (ints o Vector.foldr (op ::) []) (every (fn () => Vector.tabulate (2, fn n => pick [n, n + 5])))

(* An effect passes a handler that lacks it, which is there again afterwards. *)
val ask : (unit, int) Effect.effect = Effect.new ()
fun answering n body = Effect.try [Effect.on ask (fn ((), k) => Effect.resume (k, n))] body
val () = ints (every (fn () => answering 100 (fn () => pick [1, 2] + Effect.perform ask ())))
val () = ints [answering 1 (fn () => answering 2 (Effect.perform ask) + 10 * Effect.perform ask ())]

val () = ints [Effect.perform ask ()] handle Effect.Unhandled => say "Unhandled"
val () = ints [answering 1 (fn () => raise Div)] handle Div => say "Div"
val () = ints [Effect.perform ask ()] handle Effect.Unhandled => say "still Unhandled"
val () = say (Effect.try [Effect.on ask (fn (_, k) => Effect.discontinue (k, Size))] (fn () =>
  Int.toString (Effect.perform ask ()) handle Size => "Size inside"))
val () = say (Effect.try [Effect.on ask (fn _ => "abandoned")] (fn () => Int.toString (Effect.perform ask ())))

(* Resuming in tail position takes no space. *)
fun sum (0, total) = total
  | sum (n, total) = sum (n - 1, total + Effect.perform ask ())
val () = ints [answering 2 (fn () => sum (5000000, 0))]

(* A throw restores the handlers of its continuation. *)
val () = ints [answering 1 (fn () =>
  MLton.Cont.callcc (fn k => answering 2 (fn () => MLton.Cont.throw (k, 10))) + Effect.perform ask ())]

open Continuation
val () = ints [1 + reset (fn p => 2 * shift p (fn k => k (k 10)))]
val () = ints (reset (fn p => (app (fn x => shift p (fn k => x :: k ())) [1, 2, 3]; [])))
val () = say (reset (fn outer => Int.toString (reset (fn _ => 1 + shift outer (fn k => k 1 ^ k 2)))))

(* A throw or an effect that would cross a fork raises, whether or not the branch is stolen. *)
(* workers: 1 2 8 *)
(* stress: false *)
structure Cont = MLton.Cont
fun say s = print (s ^ "\n")
fun slow n = if n < 2 then n else slow (n - 1) + slow (n - 2)
fun outcome f = say (Int.toString (f ()) handle e => exnName e)
fun both (f, g) = op + (ForkJoin.par (f, g))

val () = outcome (fn () => Cont.callcc (fn k => both (fn () => Cont.throw (k, 1), fn () => 2)))
val () = outcome (fn () => Cont.callcc (fn k => both (fn () => slow 30, fn () => Cont.throw (k, 1))))
val () = outcome (fn () => Cont.callcc (fn k => (ForkJoin.parfor 1 (0, 100) (fn _ => Cont.throw (k, 1)); 2)))
val () = outcome (fn () => Cont.callcc (fn k => (both (fn () => slow 30, fn () => slow 29); Cont.throw (k, 3))))
fun escape n = Cont.callcc (fn k => (slow 28; Cont.throw (k, n); 0))
val () = outcome (fn () => both (fn () => escape 4, fn () => escape 40))

val saved : int Cont.t option ref = ref NONE
val () = outcome (fn () => both (fn () => 1, fn () => Cont.callcc (fn k => (saved := SOME k; 4))))
val () = outcome (fn () => Cont.throw (valOf (!saved), 0))

val ask : (unit, int) Effect.effect = Effect.new ()
fun asked () = Effect.perform ask ()
fun answering n body = Effect.try [Effect.on ask (fn ((), k) => Effect.resume (k, n))] body
val () = outcome (fn () => answering 1 (fn () => both (asked, fn () => 2)))
val () = outcome (fn () => answering 1 (fn () => both (fn () => slow 30, asked)))
val () = outcome (fn () =>
  answering 1 (fn () => both (fn () => (slow 30; answering 10 asked), fn () => answering 100 asked) + asked ()))

(* Short sequences need no fork, but behave as long ones do. *)
val () = outcome (fn () => answering 1 (fn () => Seq.length (Seq.tabulate (1, fn _ => asked ()))))
val () = outcome (fn () => answering 1 (fn () => Seq.reduce (fn _ => asked ()) 0 (Seq.fromList [1, 2])))
val () = outcome (fn () => answering 1 (fn () => Async.await (Async.async asked)))

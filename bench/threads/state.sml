(* A counter whose state lives in a handler. *)
val get : (unit, int) Effect.effect = Effect.new ()
val put : (int, unit) Effect.effect = Effect.new ()
fun count total =
  case Effect.perform get () of 0 => total | n => (Effect.perform put (n - 1); count (total + n))
val state = ref 10000000
val total =
  Effect.try [ Effect.on get (fn ((), k) => Effect.resume (k, !state))
             , Effect.on put (fn (n, k) => (state := n; Effect.resume (k, ()))) ] (fn () => count 0)
val () = print (Int.toString total ^ "\n")

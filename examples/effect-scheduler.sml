(* A cooperative scheduler written with effects. Jobs are plain functions: only the handler knows about the queue. *)

val yieldEffect : (unit, unit) Effect.effect = Effect.new ()
val spawnEffect : (unit -> unit, unit) Effect.effect = Effect.new ()
val sleepEffect : (int, unit) Effect.effect = Effect.new ()
val clockEffect : (unit, int) Effect.effect = Effect.new ()

val yield = Effect.perform yieldEffect
val spawn = Effect.perform spawnEffect
val sleep = Effect.perform sleepEffect
val clock = Effect.perform clockEffect

(* Runs `main` and every job that it spawns. Time is simulated: it jumps to the next job that is due. *)
fun schedule main =
  let
    val now = ref 0
    (* Sorted by time, and first come, first served. *)
    val agenda : (int * (unit -> unit)) list ref = ref []

    fun after (delay, job) =
      let val (earlier, later) = List.partition (fn (time, _) => time <= !now + delay) (!agenda)
      in agenda := earlier @ (!now + delay, job) :: later end

    fun pause (delay, rest) = after (delay, fn () => Effect.resume (rest, ()))

    fun start job =
      Effect.try
        [ Effect.on yieldEffect (fn ((), rest) => pause (0, rest))
        , Effect.on sleepEffect pause
        , Effect.on clockEffect (fn ((), rest) => Effect.resume (rest, !now))
        , Effect.on spawnEffect (fn (child, rest) => (after (0, fn () => start child); Effect.resume (rest, ()))) ]
        job

    fun run () =
      case !agenda of
        [] => ()
      | (time, job) :: later => (agenda := later; now := time; job (); run ())
  in
    start main; run ()
  end

fun log text = print (Int.toString (clock ()) ^ ": " ^ text ^ "\n")

fun bell (name, period) () = app (fn _ => (sleep period; log name)) [1, 2, 3]

val () = schedule (fn () =>
  ( spawn (bell ("tick", 2))
  ; spawn (bell ("tock", 3))
  ; spawn (fn () => log "second")
  ; log "first"
  ; yield ()
  ; log "third" ))

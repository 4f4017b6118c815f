(* Each form of control inside each other one, with cancellations at any moment. Every job gives fib 15. *)
(* stress: false *)
fun fib n = if n < 2 then n else op + (| fib (n - 1), fib (n - 2) |)
fun byPval n = if n < 2 then n else let pval a = byPval (n - 1) val b = byPval (n - 2) in a + b end
fun byPar n = if n < 2 then n else op + (ForkJoin.par (fn () => byPar (n - 1), fn () => byPar (n - 2)))
fun forever () : int = forever ()

val ask : (unit, int) Effect.effect = Effect.new ()
fun asked () = Effect.perform ask ()
fun reading n body = Effect.try [Effect.on ask (fn ((), k) => Effect.resume (k, n))] body
fun twice body = Effect.try [Effect.on ask (fn ((), k) => Effect.resume (k, 1) + Effect.resume (k, 2))] body

val server = CML.channel ()
fun serve () : unit = let val (n, reply) = CML.recv server in spawn SyncVar.iPut (reply, fib n); serve () end
val _ = spawn serve ()
fun remote n = let val reply = SyncVar.iVar () in CML.send (server, (n, reply)); SyncVar.iGet reply end

fun bySum n =
  let
    val next = Generator.reader (Generator.map remote (Generator.range (0, n - 1)))
    fun from sum = case next () of NONE => sum | SOME x => from (sum + x)
  in
    from 1
  end

fun job (0, k) = List.nth ([fib, byPval, byPar, remote, bySum], k mod 5) 15
  | job (depth, k) =
      let fun sub j = job (depth - 1, (k * 31 + j * 7 + depth) mod 10007)
      in
        case k mod 11 of
          0 => op + (| sub 1, sub 2 |) div 2
        | 1 => sub 1 |?| forever () |?| sub 2
        | 2 => (pcase sub 1 & sub 2 of a & ? => a | ? & b => b)
        | 3 => PArray.reduce op + 0 [| sub j | j in [| 1 to 3 |] |] div 3
        | 4 => reading 3 (fn () => sub 1 * asked () div (CML.yield (); asked ()))
        | 5 => twice (fn () => let pval x = sub 1 in asked () * x end) div 3
        | 6 => (op + (| raise Fail (Int.toString (sub 1)), sub 2 + forever () |) handle Fail n => valOf (Int.fromString n))
        | 7 => MLton.Cont.callcc (fn k => 1 + MLton.Cont.throw (k, sub 1))
        | 8 => (case Async.withTimeout (Time.fromMicroseconds 50) (fn () => sub 1) of SOME x => x | NONE => sub 2)
        | 9 => let val c = CML.channel () in #2 (ForkJoin.par (fn () => CML.send (c, sub 1), fn () => CML.recv c)) end
        | _ => twice (fn () => asked () * op + (| sub 1, sub 2 |)) div 6
      end

val results = Async.all (List.tabulate (33, fn k => Async.async (fn () => job (2, k))))
val () = print (Int.toString (length (List.filter (fn x => x = 610) results)) ^ "\n")

(* A suspended body may go on in another thread, or in a branch. *)
val handed = CML.channel ()
val _ = spawn Effect.try [Effect.on ask (fn ((), k) => CML.send (handed, k))] (fn () => print (Int.toString (fib (asked ())) ^ "\n"))
val rest = CML.recv handed
val () = CML.sync (CML.joinEvt (spawn Effect.resume (rest, 10)))
val _ = (| CML.yield (), Effect.resume (rest, 11) |)

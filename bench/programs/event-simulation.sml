(* A discrete-event simulation of a network of queues, on a pairing heap of closures. *)
functor PairingHeap (type priority val earlier : priority * priority -> bool) =
struct
  datatype 'a heap = Empty | Heap of priority * 'a * 'a heap list

  fun merge (Empty, h) = h
    | merge (h, Empty) = h
    | merge (a as Heap (p, x, xs), b as Heap (q, y, ys)) =
        if earlier (q, p) then Heap (q, y, a :: ys) else Heap (p, x, b :: xs)

  fun mergePairs [] = Empty
    | mergePairs [h] = h
    | mergePairs (a :: b :: rest) = merge (merge (a, b), mergePairs rest)

  fun insert (h, p, x) = merge (h, Heap (p, x, []))
  fun pop Empty = NONE
    | pop (Heap (p, x, rest)) = SOME (p, x, mergePairs rest)
end

structure Fifo =
struct
  type 'a t = {front : 'a list, back : 'a list, length : int}
  val empty = {front = [], back = [], length = 0}
  fun push ({front, back, length} : 'a t, x) = {front = front, back = x :: back, length = length + 1}
  fun pop ({front = [], back = [], ...} : 'a t) = NONE
    | pop {front = [], back, length} = pop {front = rev back, back = [], length = length}
    | pop {front = x :: front, back, length} = SOME (x, {front = front, back = back, length = length - 1})
end

structure Random =
struct
  val state : Word32.word ref = ref 0w2463534242
  fun next () =
    let
      fun step (shift, by) w = Word32.xorb (w, shift (w, by))
      val w = (step (Word32.<<, 0w5) o step (Word32.>>, 0w17) o step (Word32.<<, 0w13)) (!state)
    in
      state := w; Word32.toInt (Word32.>> (w, 0w4))
    end
  fun below n = next () mod n
  fun between (low, high) = low + (high - low) * real (below 65536) / 65536.0
end

structure Clock =
struct
  structure Agenda = PairingHeap (type priority = real val earlier = Real.<)
  val now = ref 0.0
  val agenda : (unit -> unit) Agenda.heap ref = ref Agenda.Empty
  fun after delay action = agenda := Agenda.insert (!agenda, !now + delay, action)
  fun runUntil limit =
    case Agenda.pop (!agenda) of
      SOME (time, action, rest) => if time > limit then () else (agenda := rest; now := time; action (); runUntil limit)
    | NONE => ()
end

type job = {born : real, size : real, visited : int list}
type station = {name : string, idle : int ref, waiting : job Fifo.t ref, served : int ref, longest : int ref}

exception Full

val stationCount = 300
val stations : station vector =
  Vector.tabulate (stationCount, fn i =>
    {name = "s" ^ Int.toString i, idle = ref (1 + i mod 3), waiting = ref Fifo.empty, served = ref 0, longest = ref 0})
val (finished, dropped, totalTime, hops) = (ref 0, ref 0, ref 0.0, Array.array (12, 0))
fun count r = r := !r + 1

fun enqueue ({waiting, longest, ...} : station, job) =
  if #length (!waiting) >= 20 then raise Full
  else (waiting := Fifo.push (!waiting, job); longest := Int.max (!longest, #length (!waiting)))

fun arrive (i, job : job) =
  let val station = Vector.sub (stations, i)
  in
    if !(#idle station) > 0 then (#idle station := !(#idle station) - 1; serve (i, job))
    else enqueue (station, job) handle Full => count dropped
  end

and serve (i, job as {born, size, visited}) =
  Clock.after (size * Random.between (0.5, 1.5)) (fn () =>
    let val {idle, waiting, served, ...} = Vector.sub (stations, i)
    in
      count served;
      case Fifo.pop (!waiting) of NONE => count idle | SOME (next, rest) => (waiting := rest; serve (i, next));
      route {born = born, size = size, visited = i :: visited}
    end)

and route (job as {born, visited, ...} : job) =
  let val (target, length) = (Random.below stationCount, length visited)
  in
    if length > 10 orelse Random.below 5 = 0 orelse List.exists (fn i => i = target) visited then
      (count finished; totalTime := !totalTime + (!Clock.now - born); Array.update (hops, length, Array.sub (hops, length) + 1))
    else Clock.after 0.05 (fn () => arrive (target, job))
  end

fun source i () =
  (arrive (i, {born = !Clock.now, size = Random.between (0.2, 1.0), visited = []});
   Clock.after (Random.between (1.0, 5.0)) (source i))

val () = Vector.appi (fn (i, _) => Clock.after (Random.between (0.0, 1.0)) (source i)) stations
val () = Clock.runUntil 4000.0
val busiest = Vector.foldl (fn (s, best) => if !(#served s) > !(#served best) then s else best) (Vector.sub (stations, 0)) stations
val () = app (fn line => print (String.concatWith " " line ^ "\n"))
  [ ["finished", Int.toString (!finished), "dropped", Int.toString (!dropped)]
  , ["mean time", Real.fmt (StringCvt.FIX (SOME 4)) (!totalTime / real (!finished))]
  , ["busiest", #name busiest, Int.toString (!(#served busiest)), "longest queue", Int.toString (!(#longest busiest))]
  , "hops" :: Array.foldr (fn (n, rest) => Int.toString n :: rest) [] hops ]

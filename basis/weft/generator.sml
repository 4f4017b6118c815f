signature GENERATOR =
sig
  type 'a t

  (* The body calls its argument to yield each element. It runs afresh for each consumer. *)
  val make : (('a -> unit) -> unit) -> 'a t
  val range : int * int -> int t
  val fromList : 'a list -> 'a t
  val iterate : ('a -> 'a) -> 'a -> 'a t

  val map : ('a -> 'b) -> 'a t -> 'b t
  val filter : ('a -> bool) -> 'a t -> 'a t
  val concatMap : ('a -> 'b t) -> 'a t -> 'b t
  val append : 'a t * 'a t -> 'a t
  val take : int -> 'a t -> 'a t
  val takeWhile : ('a -> bool) -> 'a t -> 'a t
  val zip : 'a t * 'b t -> ('a * 'b) t

  val app : ('a -> unit) -> 'a t -> unit
  val fold : ('a * 'b -> 'b) -> 'b -> 'a t -> 'b
  val toList : 'a t -> 'a list
  (* Each call runs the body until it next yields. *)
  val reader : 'a t -> unit -> 'a option
end

(* A generator is its body, so a pipeline is nested calls that inline into one loop. Only `reader` suspends a body. *)
structure Generator :> GENERATOR =
struct
  type 'a t = ('a -> unit) -> unit

  fun make body = body
  fun range (lo, hi) yield = let fun from (i : int) = if i < hi then (yield i : unit; from (i + 1)) else () in from lo end
  fun fromList list yield = List.app yield list
  fun iterate next first yield = let fun from x : unit = (yield x : unit; from (next x)) in from first end

  fun app each (source : 'a t) = source each
  fun map convert (source : 'a t) yield = source (fn x => yield (convert x))
  fun filter test (source : 'a t) yield = source (fn x => if test x then yield x else ())
  fun concatMap expand (source : 'a t) yield = source (fn x => expand x yield)
  fun append (first : 'a t, second : 'a t) yield = (first yield; second yield)

  (* Runs `body`, which may call its argument to end early. *)
  fun stoppable body = let exception Stop in body (fn () => raise Stop) handle Stop => () end

  fun takeWhile test (source : 'a t) yield = stoppable (fn stop => source (fn x => if test x then yield x else stop ()))

  fun take count (source : 'a t) yield =
    let val left = ref count
    in
      if count <= 0 then ()
      else stoppable (fn stop => source (fn x => (yield x : unit; left := !left - 1; if !left = 0 then stop () else ())))
    end

  fun fold step first (source : 'a t) = let val sum = ref first in source (fn x => sum := step (x, !sum)); !sum end
  fun toList source = List.rev (fold (op ::) [] source)

  datatype 'a position = Start | After of (unit, 'a option) Effect.resumption | Finished

  fun reader (source : 'a t) =
    let
      val (yielded, position) = (Effect.new (), ref Start)
      fun pause (x, rest) = (position := After rest; SOME x)
    in
      fn () =>
        case !position before position := Finished of
          Start => Effect.try [Effect.on yielded pause] (fn () => (source (Effect.perform yielded); NONE))
        | After rest => Effect.resume (rest, ())
        | Finished => NONE
    end

  fun zip (left : 'a t, right) yield =
    let val next = reader right
    in stoppable (fn stop => left (fn x => case next () of SOME y => yield (x, y) | NONE => stop ())) end
end

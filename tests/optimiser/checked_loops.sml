(* Loops that run in strips without their checks must give the result, the exception and the stores of the same
   loop with a call in it, which keeps every check. *)
(* stress: false *)
functor Loops (structure I : INTEGER val step : unit -> unit) =
struct
  val most = valOf I.maxInt
  val least = valOf I.minInt
  val int = I.fromInt
  val sub = Array.sub
  val update = Array.update
  fun upto (i, n) f = if i < n then (f i; upto (i + 1, n) f) else ()
  fun downto (i, n) f = if i >= n then (f i; downto (i - 1, n) f) else ()

  (* Each takes two arrays, which may be one, a number of rounds and an offset. `step` is called in every round. *)
  val all =
    [("sum", fn (a, _, _, d) => Array.foldl (fn (x, s) => (step (); I.+ (s, x))) (int d) a),
     ("sum from near the end",
      fn (a, _, _, _) => Array.foldr (fn (x, s) => (step (); I.+ (x, s))) (I.- (most, int 900)) a),
     ("difference", fn (a, _, _, _) => Array.foldl (fn (x, s) => (step (); I.- (s, x))) (int 0) a),
     ("count", fn (a, _, _, d) =>
        Array.foldl (fn (x, s) => (step (); if I.> (x, int d) then I.+ (s, int 1) else s)) (int 0) a),
     ("dot", fn (a, b, n, d) =>
        let fun go (i, s) =
              if i = n then s else (step (); go (i + 1, I.+ (s, I.* (sub (a, i), sub (b, i + d)))))
        in go (0, int 0) end),
     ("counted down", fn (a, _, n, d) =>
        let fun go (0, _, s) = s
              | go (k, i, s) = (step (); go (k - 1, i + 1, I.+ (I.+ (s, sub (a, i)), sub (a, i))))
        in go (n, d, int 0) end),
     ("greatest of a triple", fn (a, _, _, _) =>
        Array.foldl (fn (x, s) => (step (); I.max (s, I.* (x, int 3)))) least a),
     ("modify", fn (a, _, _, d) => (Array.modify (fn x => (step (); I.+ (x, int d))) a; int 0)),
     ("shift up", fn (a, b, n, d) =>
        (upto (0, n) (fn i => (step (); update (b, i + d, I.+ (sub (a, i), int 1)))); int 0)),
     ("shift down", fn (a, b, n, d) =>
        (downto (n - 1, 0) (fn i => (step (); update (b, i, I.- (sub (a, i + d), int 1)))); int 0)),
     ("reverse", fn (a, b, n, _) =>
        (upto (0, n) (fn i => (step (); update (b, n - 1 - i, I.+ (sub (a, i), int 1)))); int 0)),
     ("two stores", fn (a, b, n, d) =>
        (upto (0, n) (fn i =>
           (step (); update (a, i, I.+ (sub (a, i), int 2)); update (b, i + d, I.* (int i, int i))));
         int 0)),
     ("load after store", fn (a, b, n, d) =>
        let fun go (i, s) =
              if i >= n then s
              else (step (); update (a, i, int i); go (i + 1, I.+ (s, sub (b, i + d))))
        in go (0, int 0) end),
     ("column", fn (a, b, n, d) =>
        (upto (0, n div 3) (fn i => (step (); update (b, i, sub (a, i * d + 1)))); int 0)),
     ("huge stride", fn (a, b, n, d) =>
        (upto (0, n) (fn i =>
           (step (); update (b, i, sub (a, i * (valOf Int.maxInt div 50) * d + i))));
         int 0))]
end

val hook = ref (fn () => ())
val () = if null (CommandLine.arguments ()) then () else hook := (fn () => print "")

functor Compare (I : INTEGER) =
struct
  structure Fast = Loops (structure I = I fun step () = ())
  structure Slow = Loops (structure I = I fun step () = !hook ())
  open Fast

  fun fill (n, spike) =
    Array.tabulate (n, fn i =>
      case spike of
        SOME (at, value) => if i = at orelse i = at + 1 then value else int (i mod 7)
      | NONE => int (i mod 11 - 5))

  fun outcome loop (size, spike, shared, n, d) =
    let
      val a = fill (size, spike)
      val b = if shared then a else fill (size, NONE)
      val result = I.toString (loop (a, b, n, d)) handle e => exnName e
    in (result, Array.vector a, Array.vector b) end

  fun each items f = List.app f items
  val root = I.fromLarge (IntInf.pow (2, valOf I.precision div 2 - 1))

  fun check ((name, fast), (_, slow)) =
    let
      val ends = ref []
      fun try input =
        let
          val expected as (result, _, _) = outcome slow input
          val kind = if Char.isAlpha (String.sub (result, 0)) then result else "value"
        in
          if List.exists (fn known => known = kind) (!ends) then () else ends := kind :: !ends;
          if outcome fast input = expected then () else print ("wrong: " ^ name ^ "\n")
        end
    in
      each [5, 40, 1100, 2100] (fn size =>
        each [NONE, SOME (3, most), SOME (size - 2, least), SOME (size div 2, root),
              SOME (size div 2, I.quot (most, int 3))] (fn spike =>
          each [false, true] (fn shared =>
            each [size - 3, size + 1] (fn n =>
              each [~1, 0, 1, 3] (fn d => try (size, spike, shared, n, d))))));
      print (name ^ ": " ^ String.concatWith " " (rev (!ends)) ^ "\n")
    end

  val () = ListPair.app check (Fast.all, Slow.all)
end

structure Wide = Compare (Int64)
structure Narrow = Compare (Int32)

(* Calls go both ways with callbacks.c, while collections move all that they may. *)
structure P = MLton.Pointer
fun say (label, ok) = print (label ^ (if ok then " ok\n" else " WRONG\n"))
fun churn n = (MLton.GC.collect (); length (List.tabulate (n, Int.toString)))
fun fib n = if n < 2 then n else op+ (ForkJoin.par (fn () => fib (n - 1), fn () => fib (n - 2)))

val () = say ("libm", Real.== ((_import "hypot" pure : real * real -> real;) (3.0, 4.0), 5.0))
val () = say ("pointer", (_import * : P.t -> int -> int;) (_address "labs" : P.t;) ~7 = 7)
val () = say ("libc's data", #1 (_symbol "opterr" : (unit -> Int32.int) * (Int32.int -> unit);) () = 1
  andalso (_import "is_environ" : P.t -> bool;) (_address "environ" : P.t;))
val (getCounter, setCounter) = _symbol "counter" alloc : (unit -> int) * (int -> unit);
val () = (setCounter 41; (_import "bump" : unit -> unit;) (); say ("alloc", getCounter () = 42))

val numbers = Array.tabulate (40, fn i => Int32.fromInt (i * 17 mod 40))
val () = (_export "compare" : (P.t * P.t -> Int32.int) -> unit;) (fn (a, b) =>
  (churn 5; P.getInt32 (a, 0) - P.getInt32 (b, 0)))
val () = (_import "qsort" reentrant : Int32.int array * word * word * P.t -> unit;)
  (numbers, 0w40, 0w4, _address "compare" : P.t;)
val () = say ("qsort", Array.foldli (fn (i, n, ok) => ok andalso Int32.toInt n = i) true numbers)

val () = (_export "mix" : (Int8.int * Word16.word * char * bool * Real32.real * real * int * int * int * int -> real) -> unit;)
  (fn (a, b, c, d, e, f, g, h, i, j) =>
    real (Int8.toInt a + Word16.toInt b + ord c + (if d then g + h + i + j else 0)) + Real32.toLarge e + f)
val () = (_export "negative" : (Int8.int -> Int8.int) -> unit;) ~
val () = (_export "odd" private : (int -> bool) -> unit;) (fn n => n mod 2 = 1)
val () = say ("scalars", (_import "check_scalars" reentrant : unit -> bool;) ())

val () = (_export "shout" : (string -> string) -> unit;) (fn s => (churn 50; String.map Char.toUpper s ^ "\000"))
val () = (_export "twice" : (real array * int ref -> unit) -> unit;) (fn (a, r) =>
  (churn 50; Array.modify (fn x => 2.0 * x) a; r := !r + 1))
val (reals, cell) = (Array.array (3, 1.0), ref 0)
val () = say ("objects",
  (_import "check_objects" reentrant : string * real array * int ref -> bool;) ("n" ^ Int.toString (churn 12), reals, cell)
  andalso Real.== (Array.sub (reals, 1), 11.0) andalso !cell = 8)
val () = say ("returned", (_import "same" : real array -> real array;) reals = reals)

val throughC = _import "through_c" reentrant : int -> int;
fun sum (0, depth) = if depth = 0 then churn 9 else throughC (depth - 1)
  | sum (n, depth) = let val mine = Int.toString n in sum (n - 1, depth) + size mine end
val () = (_export "nested" : (int -> int) -> unit;) (fn depth => sum (3, depth))
val () = say ("nesting", sum (3, 300) = 3 * 301 + 9)

val () = (_export "fib" : (int -> int) -> unit;) fib
val fromThreads = _import "from_threads" reentrant : int * int -> int;
val () = say ("threads", ForkJoin.par (fn () => fromThreads (4, 14), fn () => fromThreads (0, 15)) = (5 * 377, 610))

val (bytes, release) = (Word8Array.array (64, 0w0), _import "release" : unit -> unit;)
val _ = ForkJoin.par (fn () => (churn 100; release ()), fn () => (_import "fill_later" blocking : Word8Array.array * int -> unit;) (bytes, 64))
val () = say ("blocking", Word8Array.all (fn byte => byte = 0w7) bytes)

(* Forks and parallel loops. Reaching this file is what makes the Basis take its locks. *)
structure WeftPlainFork =
struct
  val workers = (_import "weft_worker_count" : unit -> int64;) ()
  val () = if workers > 1 then WeftLock.needed := true else ()
  (* A profile measures the span of a loop by its forks. *)
  val isAlone = workers = 1 andalso not ((_import "weft_is_profiled" : unit -> bool;) ())

  fun fork (left : unit -> 'a, right : unit -> 'b, unstolen : 'a -> 'c, joined : 'a * 'b -> 'c) =
    let
      open WeftBranch
      val () = (_import "weft_uses_forks" : unit -> unit;) ()
      val inheritance = (bequeathHandlers (), bequeathContext (), bequeathMask ())
    in
      (_prim "fork" : (unit -> 'a) * (unit -> 'b) * ('a -> 'c) * ('a * 'b -> 'c) -> 'c;)
        ( fn () => isolate (left, ()), fn () => (inherit inheritance; isolate (right, ()))
        , fn a => isolate (unstolen, a), fn both => isolate (joined, both) )
    end
end

functor WeftForkFn (val fork : (unit -> 'a) * (unit -> 'b) * ('a -> 'c) * ('a * 'b -> 'c) -> 'c) =
struct
  val workers = WeftPlainFork.workers
  val fork = fork

  fun par (left, right) = fork (left, right, fn a => (a, right ()), fn both => both)

  (* Folds `step` over the indices from `lo` up to `hi`; a thief starts from `zero`, and `combine` joins the parts.
     Strips start at `least` iterations, and double. *)
  fun fold {least : int64, lo : int64, hi : int64} zero step combine =
    let
      open WeftIndex
      val quot = _prim "uncheckedQuot" : word64 * word64 -> word64;
      fun share (count, parts) = WeftRaw.fromWord (quot (WeftRaw.toWord count, WeftRaw.toWord parts))
      fun strip (i, stop, acc) = if i < stop then strip (i + 1, stop, WeftBranch.isolate (step, (i, acc))) else acc
      (* One function with one loop, since each use of `fold` gets a copy. A size of 0 asks for halves. *)
      fun run (i, stop, size, acc) =
        if atMost (stop - i, WeftRaw.max (least, size)) then strip (i, stop, acc)
        else
          let
            val next = i + (if size = 0 then share (stop - i, 2) else size)
            val first = WeftRaw.max (least, size)
            val later = WeftRaw.max (least, WeftRaw.min (WeftRaw.min (2 * size, 8192), share (stop - next, 4 * workers)))
          in
            fork (fn () => run (i, next, first, acc), fn () => run (next, stop, 0, zero), fn acc => run (next, stop, later, acc), combine)
          end
    in
      if lo < hi then run (lo, hi, if WeftPlainFork.isAlone then 0x7FFFFFFFFFFFFFFF else least, zero) else zero
    end

  fun for range (body : int64 -> unit) = fold range () (fn (i, ()) => body i) (fn _ => ())
end

structure WeftFork = WeftForkFn (WeftPlainFork)

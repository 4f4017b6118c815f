(* Forks and parallel loops. Reaching this file is what makes the Basis take its locks. *)
structure WeftFork =
struct
  val workers = (_import "weft_worker_count" : unit -> int64;) ()
  val () = if workers > 1 then WeftLock.needed := true else ()

  fun fork (left : unit -> 'a, right : unit -> 'b, unstolen : 'a -> 'c, joined : 'a * 'b -> 'c) =
    (_prim "fork" : (unit -> 'a) * (unit -> 'b) * ('a -> 'c) * ('a * 'b -> 'c) -> 'c;) (left, right, unstolen, joined)

  fun par (left, right) = fork (left, right, fn a => (a, right ()), fn both => both)

  (* Folds `step` over the indices from `lo` up to `hi`; a thief starts from `zero`, and `combine` joins the parts.

     The range runs in strips, each a plain loop, while the rest is on offer as the right branch of a fork. A thief
     halves what it takes, so that its victim finds something to take back. A strip cannot be split, so strips start
     at `least` iterations, double while nobody steals, and stay a small share of what is left. *)
  fun fold {least : int64, lo : int64, hi : int64} zero step combine =
    let
      fun strip (i, stop : int64, acc) = if i < stop then strip (WeftIndex.+ (i, 1), stop, step (i, acc)) else acc
      fun run (i, stop, size, acc) =
        if stop - i <= least orelse workers = 1 then strip (i, stop, acc)
        else
          let
            val share = (_prim "uncheckedQuot" : int64 * int64 -> int64;) (stop - i, 4 * workers)
            val size = WeftRaw.max (least, WeftRaw.min (WeftRaw.min (size, 8192), share))
            val next = i + size
          in
            fork (fn () => strip (i, next, acc), fn () => halve (next, stop), fn acc => run (next, stop, 2 * size, acc), combine)
          end
      and halve (i, stop) =
        if stop - i <= least then strip (i, stop, zero)
        else
          let val middle = i + (stop - i) div 2
          in
            fork (fn () => run (i, middle, least, zero), fn () => halve (middle, stop), fn acc => run (middle, stop, least, acc), combine)
          end
    in
      if lo < hi then run (lo, hi, least, zero) else zero
    end

  fun for range (body : int64 -> unit) = fold range () (fn (i, ()) => body i) (fn _ => ())
end

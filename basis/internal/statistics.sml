(* The runtime's counters. Times are in nanoseconds. *)
structure WeftStatistics =
struct
  fun statistic which = (_import "weft_statistic" : int64 -> int64;) which
  fun collectionTime () = statistic 0
  fun offeredForks () = statistic 1
  fun steals () = statistic 2
  fun idleTime () = statistic 3
end

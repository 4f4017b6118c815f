(* The runtime's counters. Times are in nanoseconds. *)
structure WeftStatistics =
struct
  fun statistic which = (_import "weft_statistic" : int64 -> int64;) which
  fun large n = (_prim "convert" : int64 -> intinf;) n

  fun bytesAllocated () = statistic 0
  fun bytesPromoted () = statistic 1
  fun minorCollections () = statistic 2
  fun majorCollections () = statistic 3
  fun minorTime () = statistic 4
  fun majorTime () = statistic 5
  fun liveBytes () = statistic 6
  fun mostLiveBytes () = statistic 7
  fun heapSize () = statistic 8
  fun steals () = statistic 10
  fun offeredForks () = statistic 11
  fun idleTime () = statistic 12
  fun collectionTime () = minorTime () + majorTime ()
end

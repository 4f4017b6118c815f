(* The runtime's counters. Times are in nanoseconds. *)
structure WeftStatistics =
struct
  fun statistic which = (_import "weft_statistic" : int64 -> int64;) which
  fun large n = (_prim "convert" : int64 -> intinf;) n

  fun minorCollections () = statistic 0
  fun majorCollections () = statistic 1
  fun minorTime () = statistic 2
  fun majorTime () = statistic 3
  fun bytesAllocated () = statistic 4
  fun bytesPromoted () = statistic 5
  fun heapSize () = statistic 6
  fun peakHeapSize () = statistic 7
  fun liveBytes () = statistic 8
  fun steals () = statistic 9
  fun offeredForks () = statistic 10
  fun idleTime () = statistic 11
  fun collectionTime () = minorTime () + majorTime ()
end

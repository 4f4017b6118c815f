structure ForkJoin =
struct
  local
    val index = WeftIndex.toInt
    fun range (least, lo, hi) = {least = least, lo = WeftIndex.fromInt lo, hi = WeftIndex.fromInt hi}
  in
    val par = WeftFork.par
    val fork = WeftFork.par

    fun pareduce (lo, hi) zero step combine =
      WeftFork.fold (range (1, lo, hi)) zero (fn (i, acc) => step (index i, acc)) combine

    fun reducem combine zero bounds term = pareduce bounds zero (fn (i, acc) => combine (acc, term i)) combine
    fun parform (lo, hi) body = WeftFork.for (range (1, lo, hi)) (fn i => body (index i))

    (* The grain only says how much work is too little to share. *)
    fun parfor grain (lo, hi) body =
      let
        val grain = WeftRaw.max (1, WeftIndex.fromInt grain)
        val count = WeftIndex.- (WeftIndex.fromInt hi, WeftIndex.fromInt lo)
        val least = if WeftIndex.atMost (count, grain) then grain else grain div 2 + grain mod 2
      in
        WeftFork.for (range (least, lo, hi)) (fn i => body (index i))
      end

    fun alloc n = WeftArray.alloc (WeftIndex.checkLength (WeftIndex.fromInt n))

    fun numSpawnsSoFar () = WeftRaw.toInt (WeftStatistics.offeredForks ())
    fun numStealsSoFar () = WeftRaw.toInt (WeftStatistics.steals ())
    fun idleTimeSoFar () = WeftTime.fromInt64 (WeftStatistics.idleTime ())
    fun workTimeSoFar () = WeftTime.fromInt64 (#user (WeftUsage.self ()))

    (* weft's scheduler has no heartbeats, and spawns nothing eagerly. *)
    fun numEagerSpawnsSoFar () = 0
    fun numHeartbeatsSoFar () = 0
    fun numSkippedHeartbeatsSoFar () = 0
  end
end

signature TIMER =
sig
  type cpu_timer
  type real_timer
  val startCPUTimer : unit -> cpu_timer
  val checkCPUTimes : cpu_timer -> {nongc : {usr : Time.time, sys : Time.time}, gc : {usr : Time.time, sys : Time.time}}
  val checkCPUTimer : cpu_timer -> {usr : Time.time, sys : Time.time}
  val checkGCTime : cpu_timer -> Time.time
  val totalCPUTimer : unit -> cpu_timer
  val startRealTimer : unit -> real_timer
  val checkRealTimer : real_timer -> Time.time
  val totalRealTimer : unit -> real_timer
end

structure Timer :> TIMER =
struct
  type cpu_timer = {user : int64, system : int64, collecting : int64}
  type real_timer = int64

  val time = WeftTime.fromInt64

  fun startCPUTimer () =
    let val {user, system} = WeftUsage.self ()
    in {user = user, system = system, collecting = WeftStatistics.collectionTime ()} end

  fun totalCPUTimer () : cpu_timer = {user = 0, system = 0, collecting = 0}

  (* The collector is timed by the clock, so it all counts as user time, and never as more than there was. *)
  fun checkCPUTimes (start : cpu_timer) =
    let
      val now = startCPUTimer ()
      val user = #user now - #user start
      val collecting = WeftRaw.min (user, #collecting now - #collecting start)
    in
      { nongc = {usr = time (user - collecting), sys = time (#system now - #system start)}
      , gc = {usr = time collecting, sys = Time.zeroTime} }
    end

  fun checkCPUTimer timer =
    let val {nongc, gc} = checkCPUTimes timer in {usr = Time.+ (#usr nongc, #usr gc), sys = #sys nongc} end

  fun checkGCTime timer = #usr (#gc (checkCPUTimes timer))
  fun startRealTimer () = WeftTime.clock "CLOCK_MONOTONIC"
  fun checkRealTimer start = time (startRealTimer () - start)
  val programStart = startRealTimer ()
  fun totalRealTimer () = programStart
end

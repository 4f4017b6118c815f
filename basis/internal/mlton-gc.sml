structure WeftMLtonGC =
struct
  (* Finalizable sets this when it is first used. *)
  val afterCollection : (unit -> unit) ref = ref ignore

  fun collectOnly () = (_import "weft_collect_all" collects : unit -> unit;) ()
  fun collect () = (collectOnly (); !afterCollection ())
  val pack = collect

  (* The heap grows by itself, and WEFT_STATS reports on it. *)
  fun unpack () = ()
  fun setMessages (_ : bool) = ()
  fun setSummary (_ : bool) = ()

  structure Statistics =
  struct
    val large = WeftStatistics.large
    fun bytesAllocated () = large (WeftStatistics.bytesAllocated ())
    fun lastBytesLive () = large (WeftStatistics.liveBytes ())
    fun maxBytesLive () = large (WeftStatistics.mostLiveBytes ())
    fun numCopyingGCs () : intinf = 0
    fun numMarkCompactGCs () = large (WeftStatistics.majorCollections ())
    fun numMinorGCs () = large (WeftStatistics.minorCollections ())
  end
end

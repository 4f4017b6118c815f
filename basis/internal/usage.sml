(* Processor time, in nanoseconds. *)
structure WeftUsage =
struct
  fun usage who =
    let val times : int64 array = WeftRaw.alloc 2
    in
      (_import "weft_sys_usage" : int64 * int64 array -> unit;) (WeftC.constant who, times);
      {user = WeftRaw.get (times, 0), system = WeftRaw.get (times, 1)}
    end

  fun self () = usage "RUSAGE_SELF"
  fun children () = usage "RUSAGE_CHILDREN"
end

(* Processor time, in nanoseconds. *)
structure WeftUsage =
struct
  fun usage who =
    let val times : int64 array = WeftArray.alloc 2
    in
      (_import "weft_sys_usage" : int64 * int64 array -> int64;) (WeftC.constant who, times);
      {user = WeftArray.sub (times, 0), system = WeftArray.sub (times, 1)}
    end

  fun self () = usage "RUSAGE_SELF"
  fun children () = usage "RUSAGE_CHILDREN"
end

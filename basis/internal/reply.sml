(* A system call's answer of several strings, which the runtime holds until they are copied. *)
structure WeftReply =
struct
  fun strings result : string list =
    let
      val reply = WeftError.check result
      fun field i =
        WeftC.loadVector ((_import "weft_sys_reply_field" : int64 * int64 -> word64;) (reply, i),
                          (_import "weft_sys_reply_length" : int64 * int64 -> int64;) (reply, i))
      fun collect (i, later) = if i < 0 then later else collect (i - 1, field i :: later)
    in
      collect ((_import "weft_sys_reply_count" : int64 -> int64;) reply - 1, [])
      before (_import "weft_sys_reply_free" : int64 -> unit;) reply
    end

  fun await call = strings (WeftC.wait call)
  fun byName name call = WeftFile.withCString name (fn text => await (fn () => call text))
  fun optional result = case strings result of [] => NONE | first :: _ => SOME first
  fun string result = valOf (optional result)

  (* A field that holds a number. *)
  fun number (field : string) = (_prim "getBytes" : string * int64 -> int64;) (field, 0)
end

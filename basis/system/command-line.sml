signature COMMAND_LINE =
sig
  val name : unit -> string
  val arguments : unit -> string list
end

structure CommandLine : COMMAND_LINE =
struct
  fun argument i = WeftC.loadString ((_import "weft_argument" : int64 -> word64;) i)
  fun count () = (_import "weft_argument_count" : unit -> int64;) ()
  fun name () = if count () = 0 then "" else argument 0

  fun arguments () =
    let fun collect (i, later) = if i < 1 then later else collect (i - 1, argument i :: later)
    in collect (count () - 1, []) end
end

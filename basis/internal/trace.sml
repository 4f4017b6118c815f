(* The lines that `--trace-calls` writes. The compiler generates the calls of these functions. *)
structure WeftTrace =
struct
  (* The parts are in reverse. `room` is how much more of the current value may be shown. *)
  type line = {parts : string list ref, room : int64 ref}

  val longestValue : int64 = 200
  val unlimited : int64 = 0x7FFFFFFFFFFFFFFF
  val deepestIndent : int64 = 32

  val openCalls : int64 ref = ref 0

  (* Workers would disturb each other's count, so with several a line names its worker instead. *)
  fun enter () : int64 = if !WeftLock.needed then 0 else !openCalls before openCalls := !openCalls + 1
  fun leave (depth : int64) : unit = openCalls := depth

  fun margin (depth : int64) =
    if !WeftLock.needed then "[" ^ Int64.toString ((_import "weft_worker_index" : unit -> int64;) ()) ^ "] "
    else if depth > deepestIndent then margin deepestIndent ^ "(" ^ Int64.toString depth ^ ") "
    else CharVector.tabulate (WeftIndex.toInt (2 * depth), fn _ => #" ")

  fun line (depth : int64, start : string) : line = {parts = ref [start, margin depth], room = ref unlimited}

  fun limit ({room, ...} : line) : unit = room := longestValue
  fun unlimit ({room, ...} : line) : unit = room := unlimited
  fun isFull ({room, ...} : line) : bool = !room < 0

  fun prefix (text, most) = String.substring (text, 0, WeftIndex.toInt (WeftRaw.min (most, WeftVector.length text)))

  fun text (line as {parts, room} : line, more : string) : unit =
    if isFull line then ()
    else
      ( parts := prefix (more, !room) :: !parts
      ; room := !room - WeftVector.length more
      ; if isFull line then parts := "..." :: !parts else () )

  fun int (line, n : int64) = text (line, Int64.toString n)
  fun intInf (line, n : intinf) = text (line, IntInf.toString n)
  fun word (line, w : word64) = text (line, "0wx" ^ Word64.toString w)
  fun real32 (line, r : real32) = text (line, Real32.toString r)
  fun real64 (line, r : real64) = text (line, Real64.toString r)
  fun string (line, s : string) = text (line, "\"" ^ String.toString (prefix (s, longestValue)) ^ "\"")
  fun array (line, length : int64) = text (line, "<array of " ^ Int64.toString length ^ ">")

  fun char (line, code : word64) =
    let
      val escaped =
        if code < 0w256 then Char.toString (chr (Word64.toInt code))
        else "\\U" ^ StringCvt.padLeft #"0" 8 (Word64.toString code)
    in
      text (line, "#\"" ^ escaped ^ "\"")
    end

  (* One write for each line, so that the lines of different workers do not mix. *)
  fun write ({parts, ...} : line) : unit = WeftMain.say (String.concat (rev ("\n" :: !parts)))
end

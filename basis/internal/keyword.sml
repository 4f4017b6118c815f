structure WeftKeyword =
struct
  (* What follows `word`, a run of lower-case letters, if the stream starts with it in any case. *)
  fun scan word getc stream =
    let
      val code = _prim "convert" : char -> word8;
      fun lower c = (_prim "orb" : word8 * word8 -> word8;) (code c, 0w32)
      fun loop (i, stream) =
        if i = WeftVector.length word then SOME stream
        else
          case getc stream of
            SOME (c, rest) =>
              if lower c = code (WeftVector.sub (word, i)) then loop (i + 1, rest) else NONE
          | NONE => NONE
    in
      loop (0, stream)
    end
end

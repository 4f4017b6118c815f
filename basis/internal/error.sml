(* System errors. The runtime's weft_sys functions report failure as a negated errno. *)
structure WeftError =
struct
  datatype syserror = Errno of int64
  exception SysErr of string * syserror option

  fun describe wantsMessage (Errno code) =
    WeftC.withMemory 128 (fn text =>
      WeftC.loadVector (text, (_import "weft_sys_describe_error" : int64 * bool * word64 * int64 -> int64;)
                                (code, wantsMessage, text, 128))) : string

  fun errorName error = describe false error
  fun errorMsg error = describe true error
  fun fail error = raise SysErr (errorMsg error, SOME error)
  fun failWith name = fail (Errno (WeftC.constant name))
  fun check (result : int64) = if result < 0 then fail (Errno (~ result)) else result
  fun require result = (check result; ())

  (* Linux's error codes are below 4096. *)
  fun syserror name =
    let
      fun search code =
        if code = 4096 then NONE else if errorName (Errno code) = name then SOME (Errno code) else search (code + 1)
    in
      search 0
    end

  (* The part of exnMessage for the exceptions of input and output. *)
  fun message (inner : exn -> string) exn =
    case exn of
      IO.Io {name, function, cause} => SOME
        (WeftVector.concat ["Io: ", function, " \"", name, "\" failed with ", inner cause])
    | SysErr (text, SOME error) => SOME (WeftVector.concat ["SysErr: ", text, " [", errorName error, "]"])
    | SysErr (text, NONE) => SOME (WeftVector.concat ["SysErr: ", text])
    | _ => NONE
end

(* System errors. The runtime's weft_sys functions report failure as a negated errno. *)
structure WeftError =
struct
  datatype syserror = Errno of int64
  exception SysErr of string * syserror option

  fun describe (detail : int64) (Errno code) =
    WeftC.withMemory 128 (fn text =>
      WeftC.loadVector (text, (_import "weft_sys_describe_error" : int64 * int64 * word64 * int64 -> int64;)
                                (code, detail, text, 128))) : string

  fun errorName error = describe 0 error
  fun errorMsg error = describe 1 error
  fun fail error = raise SysErr (errorMsg error, SOME error)
  fun failWith name = fail (Errno (WeftC.constant name))
  fun check (result : int64) = if result < 0 then fail (Errno (~ result)) else result
  fun require result = (check result; ())

  (* The part of exnMessage for the exceptions of input and output. *)
  fun message (inner : exn -> string) exn =
    case exn of
      IO.Io {name, function, cause} => SOME ("Io: " ^ function ^ " \"" ^ name ^ "\" failed with " ^ inner cause)
    | SysErr (text, SOME error) => SOME ("SysErr: " ^ text ^ " [" ^ errorName error ^ "]")
    | SysErr (text, NONE) => SOME ("SysErr: " ^ text)
    | _ => NONE
end

(* `exnMessage`, which libraries extend for the exceptions that they declare. *)
structure WeftExn =
struct
  local
    val messagers : (exn -> string option) list ref = ref []
  in
    val name = _prim "exnName" : exn -> string;

    fun addMessager messager = messagers := messager :: !messagers

    fun message e =
      let
        fun standard (Fail text) = WeftVector.append ("Fail: ", text)
          | standard _ = case WeftError.message message e of SOME text => text | NONE => name e
        fun ask [] = standard e
          | ask (messager :: rest) = case messager e of SOME text => text | NONE => ask rest
      in
        ask (!messagers)
      end
  end
end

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
        fun ask [] = (case e of Fail text => WeftVector.append ("Fail: ", text) | _ => name e)
          | ask (messager :: rest) = case messager e of SOME text => text | NONE => ask rest
      in
        ask (!messagers)
      end
  end
end

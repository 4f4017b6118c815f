structure WeftRounding =
struct
  datatype rounding_mode = TO_NEAREST | TO_NEGINF | TO_POSINF | TO_ZERO

  (* The runtime numbers the modes in this order. *)
  fun code TO_NEAREST : int64 = 0
    | code TO_NEGINF = 1
    | code TO_POSINF = 2
    | code TO_ZERO = 3

  fun setRoundingMode mode = (_import "weft_real_set_rounding" : int64 -> unit;) (code mode)

  fun getRoundingMode () =
    case (_import "weft_real_rounding" : unit -> int64;) () of
      0 => TO_NEAREST
    | 1 => TO_NEGINF
    | 2 => TO_POSINF
    | _ => TO_ZERO
end

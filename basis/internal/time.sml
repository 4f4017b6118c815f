(* A time is a count of nanoseconds, without bounds. *)
structure WeftTime =
struct
  datatype time = Nanoseconds of intinf

  fun fromInt64 n = Nanoseconds ((_prim "convert" : int64 -> intinf;) n)

  (* For timeouts: nothing is negative, and 292 years are as good as forever. *)
  fun toTimeout (Nanoseconds n) : int64 =
    if n < 0 then 0 else (_prim "convertChecked" : intinf -> int64;) n handle Overflow => 9223372036854775807

  fun fromParts (seconds, nanoseconds) =
    Nanoseconds ((_prim "convert" : int64 -> intinf;) seconds * 1000000000 + (_prim "convert" : int64 -> intinf;)
      nanoseconds)

  (* Whole seconds, rounded down, and the nanoseconds after them. *)
  fun toParts (Nanoseconds n) =
    ( (_prim "convertChecked" : intinf -> int64;) (n div 1000000000)
    , (_prim "convert" : intinf -> int64;) (n mod 1000000000) )

  fun clock name = (_import "weft_sys_clock" : int64 -> int64;) (WeftC.constant name)
end

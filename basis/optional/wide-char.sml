(* A wide character is a Unicode code point. *)
structure WideChar =
  WeftCharFn
    (type t = widechar
     fun greatest () : word64 = 0wx10FFFF)

structure WideString =
  WeftStringFn
    (structure Compare = WeftWideString
     fun greatest () = (_prim "convert" : widechar -> word64;) WideChar.maxChar)

structure WideSubstring = WeftSubstringFn (WeftWideString)

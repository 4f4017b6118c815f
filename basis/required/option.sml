structure Option : OPTION =
struct
  datatype option = datatype option

  exception Option = Option

  val getOpt = getOpt
  val isSome = isSome
  val valOf = valOf

  fun filter f x = if f x then SOME x else NONE

  fun mapPartial f (SOME x) = f x
    | mapPartial _ NONE = NONE

  fun map f (SOME x) = SOME (f x)
    | map _ NONE = NONE

  fun app f (SOME x) = f x
    | app _ NONE = ()

  fun join option = getOpt (option, NONE)
  fun compose (f, g) x = map f (g x)
  fun composePartial (f, g) x = mapPartial f (g x)
end

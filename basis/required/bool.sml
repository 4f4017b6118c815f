structure Bool : BOOL =
struct
  datatype bool = datatype bool

  val not = not

  fun toString b = if b then "true" else "false"

  fun scan getc stream =
    let val stream = StringCvt.skipWS getc stream
    in
      case WeftKeyword.scan "true" getc stream of
        SOME rest => SOME (true, rest)
      | NONE => Option.map (fn rest => (false, rest)) (WeftKeyword.scan "false" getc stream)
    end

  fun fromString text = StringCvt.scanString scan text
end

signature TIME =
sig
  eqtype time
  exception Time
  val zeroTime : time
  val fromReal : real64 -> time
  val toReal : time -> real64
  val toSeconds : time -> intinf
  val toMilliseconds : time -> intinf
  val toMicroseconds : time -> intinf
  val toNanoseconds : time -> intinf
  val fromSeconds : intinf -> time
  val fromMilliseconds : intinf -> time
  val fromMicroseconds : intinf -> time
  val fromNanoseconds : intinf -> time
  val + : time * time -> time
  val - : time * time -> time
  val compare : time * time -> order
  val < : time * time -> bool
  val <= : time * time -> bool
  val > : time * time -> bool
  val >= : time * time -> bool
  val now : unit -> time
  val fmt : int -> time -> string
  val toString : time -> string
  val scan : (char, 'a) StringCvt.reader -> (time, 'a) StringCvt.reader
  val fromString : string -> time option
end

structure Time : TIME =
struct
  datatype time = datatype WeftTime.time
  exception Time

  val zeroTime = Nanoseconds 0
  val second : intinf = 1000000000
  fun quot (a, b) = (_prim "quot" : intinf * intinf -> intinf;) (a, b)
  fun widen n = (_prim "convert" : int64 -> intinf;) n
  fun narrow n = (_prim "convertChecked" : intinf -> int64;) n

  fun toNanoseconds (Nanoseconds n) = n
  fun toMicroseconds (Nanoseconds n) = quot (n, 1000)
  fun toMilliseconds (Nanoseconds n) = quot (n, 1000000)
  fun toSeconds (Nanoseconds n) = quot (n, second)
  val fromNanoseconds = Nanoseconds
  fun fromMicroseconds n = Nanoseconds (n * 1000)
  fun fromMilliseconds n = Nanoseconds (n * 1000000)
  fun fromSeconds n = Nanoseconds (n * second)
  fun now () = WeftTime.fromInt64 (WeftTime.clock "CLOCK_REALTIME")

  (* Both conversions go by steps of 2^32 once the value is past what an int64 holds. *)
  fun fromReal (r : real64) =
    let
      fun whole x =
        if abs x < 9.0E18 then widen ((_prim "convert" : real64 -> int64;) x)
        else let val high = (_prim "trunc" : real64 -> real64;) (x / 4294967296.0)
             in whole high * 4294967296 + whole (x - high * 4294967296.0) end
      val seconds = (_prim "trunc" : real64 -> real64;) r
    in
      if abs r <= 1.7976931348623157E308 then
        Nanoseconds (whole seconds * second + whole ((_prim "nearest" : real64 -> real64;) ((r - seconds) * 1.0E9)))
      else raise Time
    end

  fun toReal (Nanoseconds n) =
    let
      fun real n : real64 =
        if abs n < 4000000000000000000 then (_prim "convert" : int64 -> real64;) (narrow n)
        else real (n div 4294967296) * 4294967296.0 + real (n mod 4294967296)
    in
      if abs n < 9007199254740992 then real n / 1.0E9 else real (n div second) + real (n mod second) / 1.0E9
    end

  (* At least `width` decimal digits of a natural number, before `later`. *)
  fun digits (n : intinf, width, later) =
    if n = 0 andalso width <= 0 then later
    else digits (n div 10, width - 1, WeftVector.sub ("0123456789", narrow (n mod 10)) :: later)

  fun power 0 : intinf = 1
    | power n = 10 * power (n - 1)

  fun fmt places =
    if places < 0 then raise Size
    else fn Nanoseconds n =>
      let
        val kept = if places < 9 then places else 9
        val step = power (9 - kept)
        val (down, twiceRest) = (abs n div step, 2 * (abs n mod step))
        val rounded = if twiceRest > step orelse twiceRest = step andalso down mod 2 = 1 then down + 1 else down
        val fraction =
          if places = 0 then [] else #"." :: digits (rounded mod power kept, kept, digits (0, places - kept, []))
        val unsigned = digits (rounded div power kept, 1, fraction)
      in
        implode (if n < 0 then #"~" :: unsigned else unsigned)
      end

  fun toString time = fmt 3 time

  fun scan getc source =
    let
      fun digit source =
        case getc source of
          SOME (c, rest) => if #"0" <= c andalso c <= #"9" then SOME (widen (WeftIndex.fromInt (ord c - 48)), rest)
            else NONE
        | NONE => NONE
      fun whole (n, source) = case digit source of SOME (d, rest) => whole (10 * n + d, rest) | NONE => (n, source)
      fun fraction (n, weight, source) =
        case digit source of SOME (d, rest) => fraction (n + d * weight, weight div 10, rest) | NONE => (n, source)
      fun unsigned source =
        let val (seconds, rest) = whole (0, source)
        in
          case (digit source, getc rest) of
            (first, SOME (#".", after)) =>
              if isSome first orelse isSome (digit after) then SOME (fraction (seconds * second, second div 10, after))
              else NONE
          | (SOME _, _) => SOME (seconds * second, rest)
          | (NONE, _) => NONE
        end
      fun signed (sign, source) =
        case unsigned source of SOME (n, rest) => SOME (Nanoseconds (sign * n), rest) | NONE => NONE
      val source = StringCvt.skipWS getc source
    in
      case getc source of
        SOME (#"+", rest) => signed (1, rest)
      | SOME (#"-", rest) => signed (~1, rest)
      | SOME (#"~", rest) => signed (~1, rest)
      | _ => signed (1, source)
    end

  fun fromString text = StringCvt.scanString scan text
  fun compare (Nanoseconds a, Nanoseconds b) = if a < b then LESS else if a = b then EQUAL else GREATER

  val op + = fn (Nanoseconds a, Nanoseconds b) => Nanoseconds (a + b)
  val op - = fn (Nanoseconds a, Nanoseconds b) => Nanoseconds (a - b)
  val op < = fn (Nanoseconds a, Nanoseconds b) => a < b
  val op <= = fn (Nanoseconds a, Nanoseconds b) => a <= b
  val op > = fn (Nanoseconds a, Nanoseconds b) => a > b
  val op >= = fn (Nanoseconds a, Nanoseconds b) => a >= b
end

signature DATE =
sig
  datatype weekday = Mon | Tue | Wed | Thu | Fri | Sat | Sun
  datatype month = Jan | Feb | Mar | Apr | May | Jun | Jul | Aug | Sep | Oct | Nov | Dec
  type date
  exception Date
  val date :
    {year : int, month : month, day : int, hour : int, minute : int, second : int,
      offset : WeftTime.time option} -> date
  val year : date -> int
  val month : date -> month
  val day : date -> int
  val hour : date -> int
  val minute : date -> int
  val second : date -> int
  val weekDay : date -> weekday
  val yearDay : date -> int
  val offset : date -> WeftTime.time option
  val isDst : date -> bool option
  val localOffset : unit -> WeftTime.time
  val fromTimeLocal : WeftTime.time -> date
  val fromTimeUniv : WeftTime.time -> date
  val toTime : date -> WeftTime.time
  val compare : date * date -> order
  val fmt : string -> date -> string
  val toString : date -> string
  val scan : (char, 'a) StringCvt.reader -> (date, 'a) StringCvt.reader
  val fromString : string -> date option
end

structure Date :> DATE =
struct
  datatype weekday = Mon | Tue | Wed | Thu | Fri | Sat | Sun
  datatype month = Jan | Feb | Mar | Apr | May | Jun | Jul | Aug | Sep | Oct | Nov | Dec
  exception Date

  type date =
    { year : int, month : month, day : int, hour : int, minute : int, second : int
    , weekDay : weekday, yearDay : int, offset : Time.time option, isDst : bool option }

  fun year (date : date) = #year date
  fun month (date : date) = #month date
  fun day (date : date) = #day date
  fun hour (date : date) = #hour date
  fun minute (date : date) = #minute date
  fun second (date : date) = #second date
  fun weekDay (date : date) = #weekDay date
  fun yearDay (date : date) = #yearDay date
  fun offset (date : date) = #offset date
  fun isDst (date : date) = #isDst date

  val months =
    [ (Jan, "January"), (Feb, "February"), (Mar, "March"), (Apr, "April"), (May, "May"), (Jun, "June"), (Jul, "July")
    , (Aug, "August"), (Sep, "September"), (Oct, "October"), (Nov, "November"), (Dec, "December") ]

  val weekdays =
    [(Sun, "Sunday"), (Mon, "Monday"), (Tue, "Tuesday"), (Wed, "Wednesday"), (Thu, "Thursday"), (Fri, "Friday"),
      (Sat, "Saturday")]

  fun indexIn ([], _) = raise Date
    | indexIn ((first, _ : string) :: rest, wanted) = if first = wanted then 0 else 1 + indexIn (rest, wanted)

  fun nameIn (table, wanted) = #2 (List.nth (table, indexIn (table, wanted)))
  fun abbreviate name = substring (name, 0, 3)

  val wide = WeftIndex.fromInt
  val narrow = WeftRaw.toInt
  fun representable compute = compute () handle Overflow => raise Date | WeftError.SysErr _ => raise Date

  (* Days from 1 January 1970 to the first of a month, where January is 0. *)
  fun daysTo (year : int64, month : int64) =
    let
      (* In years that start with March, the leap day comes last. *)
      val (year, month) = if month < 2 then (year - 1, month + 10) else (year, month - 2)
    in
      365 * year + year div 4 - year div 100 + year div 400 + (153 * month + 2) div 5 - 719468
    end

  (* Seconds since 1970, reading the fields as UTC. *)
  fun clockSeconds (year, month, day, hour, minute, second) =
    ((((daysTo (wide year,
      wide (indexIn (months, month))) + wide day - 1) * 24 + wide hour) * 60) + wide minute) * 60 + wide second

  fun secondsOf ({year, month, day, hour, minute, second, ...} : date) =
    clockSeconds (year, month, day, hour, minute, second)

  fun fromClockSeconds (seconds : int64, offset, isDst) : date =
    let
      val (days, rest) = (seconds div 86400, seconds mod 86400)
      fun latest (candidate : int64, start) =
        if start candidate <= days then candidate else latest (candidate - 1, start)
      val year = latest (1971 + days * 400 div 146097, fn year => daysTo (year, 0))
      val month = latest (11, fn month => daysTo (year, month))
    in
      { year = narrow year, month = #1 (List.nth (months, narrow month)), day = narrow (days - daysTo (year, month) + 1)
      , hour = narrow (rest div 3600), minute = narrow (rest div 60 mod 60), second = narrow (rest mod 60)
      , weekDay = #1 (List.nth (weekdays, narrow ((days + 4) mod 7))), yearDay = narrow (days - daysTo (year, 0))
      , offset = offset, isDst = isDst }
    end

  fun zoneAt seconds =
    case WeftReply.strings ((_import "weft_sys_local_zone" : int64 -> int64;) seconds) of
      [east, summer, name] => {east = WeftReply.number east, isDst = WeftReply.number summer > 0, name = name}
    | _ => raise Date

  fun localInstant (seconds, isDst) =
    WeftReply.number (WeftReply.string ((_import "weft_sys_local_instant" : int64 * int64 -> int64;)
      (seconds, case isDst of NONE => ~1 | SOME false => 0 | SOME true => 1)))

  fun wholeSeconds time = #1 (WeftTime.toParts time)

  fun date {year, month, day, hour, minute, second, offset} =
    representable (fn () =>
      let val seconds = clockSeconds (year, month, day, hour, minute, second)
      in
        case offset of
          NONE => fromClockSeconds (seconds, NONE, NONE)
        | SOME west =>
            let
              val wholeDays =
                Time.fromSeconds ((_prim "quot" : intinf * intinf -> intinf;) (Time.toSeconds west, 86400) * 86400)
            in
              fromClockSeconds (seconds + wholeSeconds wholeDays, SOME (Time.- (west, wholeDays)), NONE)
            end
      end)

  fun localOffset () = WeftTime.fromParts (~ (#east (zoneAt (wholeSeconds (Time.now ())))), 0)
  fun fromTimeUniv time = representable (fn () => fromClockSeconds (wholeSeconds time, SOME Time.zeroTime, SOME false))

  fun fromTimeLocal time =
    representable (fn () =>
      let val {east, isDst, ...} = zoneAt (wholeSeconds time)
      in fromClockSeconds (wholeSeconds time + east, NONE, SOME isDst) end)

  fun toTime (date : date) =
    representable (fn () =>
      case #offset date of
        SOME west => Time.+ (WeftTime.fromParts (secondsOf date, 0), west)
      | NONE => WeftTime.fromParts (localInstant (secondsOf date, #isDst date), 0))

  fun compare (a, b) =
    let
      fun fields ({year, month, day, hour, minute, second, ...} : date) =
        [year, indexIn (months, month), day, hour, minute, second]
    in
      List.collate Int.compare (fields a, fields b)
    end

  fun zoneName (date : date) =
    case #offset date of
      NONE => representable (fn () => #name (zoneAt (localInstant (secondsOf date, #isDst date))))
    | SOME west => if west = Time.zeroTime then "UTC" else ""

  (* As strftime does in the C locale. *)
  fun fmt format (date as {year, month, day, hour, minute, second, weekDay, yearDay, ...} : date) =
    let
      fun padded (filler, width) n = StringCvt.padLeft filler width (Int.toString n)
      val two = padded (#"0", 2)
      val sinceSunday = indexIn (weekdays, weekDay)
      fun directive c =
        case c of
          #"a" => abbreviate (nameIn (weekdays, weekDay))
        | #"A" => nameIn (weekdays, weekDay)
        | #"b" => abbreviate (nameIn (months, month))
        | #"B" => nameIn (months, month)
        | #"c" => fmt "%a %b " date ^ padded (#" ", 2) day ^ fmt " %X %Y" date
        | #"d" => two day
        | #"H" => two hour
        | #"I" => two ((hour + 11) mod 12 + 1)
        | #"j" => padded (#"0", 3) (yearDay + 1)
        | #"m" => two (indexIn (months, month) + 1)
        | #"M" => two minute
        | #"p" => if hour < 12 then "AM" else "PM"
        | #"S" => two second
        | #"U" => two ((yearDay + 7 - sinceSunday) div 7)
        | #"w" => Int.toString sinceSunday
        | #"W" => two ((yearDay + 7 - (sinceSunday + 6) mod 7) div 7)
        | #"x" => fmt "%m/%d/%y" date
        | #"X" => fmt "%H:%M:%S" date
        | #"y" => two (year mod 100)
        | #"Y" => String.map (fn #"~" => #"-" | digit => digit) (Int.toString year)
        | #"Z" => zoneName date
        | _ => str c
      fun expand (#"%" :: c :: rest) = directive c :: expand rest
        | expand (c :: rest) = str c :: expand rest
        | expand [] = []
    in
      concat (expand (explode format))
    end

  fun toString date = fmt "%a %b %d %H:%M:%S %Y" date

  fun scan getc source =
    let
      exception Mismatch
      val source = ref (StringCvt.skipWS getc source)
      fun next () = case getc (!source) of SOME (c, rest) => (source := rest; c) | NONE => raise Mismatch
      fun take count = CharVector.tabulate (count, fn _ => next ())
      fun expect c = if next () = c then () else raise Mismatch
      fun name table =
        let val text = take 3
        in
          case List.find (fn (_, name) => abbreviate name = text) table of
            SOME (value, _) => value
          | NONE => raise Mismatch
        end
      fun digit (c, n) = if Char.isDigit c then 10 * n + ord c - ord #"0" else raise Mismatch
      fun number count = CharVector.foldl digit 0 (take count)
      fun read () =
        let
          val weekDay = name weekdays before expect #" "
          val month = name months before expect #" "
          (* C's asctime pads the day with a space. *)
          val tens = case next () of #" " => 0 | c => digit (c, 0)
          val day = digit (next (), tens) before expect #" "
          val hour = number 2 before expect #":"
          val minute = number 2 before expect #":"
          val second = number 2 before expect #" "
          val year = number 4
          val yearDay = narrow (daysTo (wide year, wide (indexIn (months, month))) - daysTo (wide year, 0)) + day - 1
        in
          { year = year, month = month, day = day, hour = hour, minute = minute, second = second
          , weekDay = weekDay, yearDay = yearDay, offset = NONE, isDst = NONE } : date
        end
    in
      SOME (read (), !source) handle Mismatch => NONE
    end

  fun fromString text = StringCvt.scanString scan text
end

(* Dates normalise, format and convert the same way in every century and time zone. *)
fun say xs = print (String.concatWith " | " xs ^ "\n")
fun on offset (year, month, day, hour) =
  Date.date {year = year, month = month, day = day, hour = hour, minute = 0, second = 0, offset = offset}
val utc = on (SOME Time.zeroTime)
val () =
  say (map (Date.toString o utc)
    [(1900, Date.Feb, 29, 0), (2000, Date.Feb, 29, 0), (2024, Date.Jan, 0, ~1), (1999, Date.Dec, 32, 48)])
val () =
  say (map (Date.fmt "%j %U %W %w %y %I%p %A %B %x %X %% %q" o utc) [(2023, Date.Jan, 1, 0), (2024, Date.Dec, 31, 12)])
val () = say (map (Date.toString o Date.fromTimeUniv o Time.fromSeconds) [0, ~1, 951782400, 32503680000])

fun roundTrips day =
  let val time = Time.fromSeconds (LargeInt.fromInt day * 86400 + 4000)
  in Date.toTime (Date.fromTimeUniv time) = time end
val () = say [Bool.toString (List.all roundTrips (List.tabulate (20000, fn i => 17 * i - 100000)))]

val () = MLton.ProcEnv.setenv {name = "TZ", value = "EST5EDT,M3.2.0,M11.1.0"}
fun inUtc date = Date.toString (Date.fromTimeUniv (Date.toTime date))
val () = say (map (inUtc o on NONE) [(2020, Date.Jan, 15, 12), (2020, Date.Jul, 15, 12)])
val summer = Date.fromTimeLocal (Time.fromSeconds 1594828800)
val () = say [Date.fmt "%H %Z" summer, Bool.toString (valOf (Date.isDst summer))]
val () =
  say (map (fn s => case Date.fromString s of SOME d => Date.toString d | NONE => "NONE")
    [" Wed Mar 08 19:06:45 1995!", "Wed Mar 08 19:06 1995"])

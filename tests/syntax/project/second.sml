val () = first ^ Int.toString (Tally.next ()) ^ "\n" |> print

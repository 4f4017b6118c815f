val first = Tally.next () |> Int.toString

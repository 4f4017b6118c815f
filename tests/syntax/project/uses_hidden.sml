val shown = Tally.next
val hidden = Counter.next

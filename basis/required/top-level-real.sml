val real = Real.fromInt
val ceil = Real.ceil
val floor = Real.floor
val round = Real.round
val trunc = Real.trunc

(* A library with a C file of its own, and a private name that sums.sml has too. *)
val () = (_export "secret" private : (unit -> int) -> unit;) (fn () => 2)
val () = (_export "squares_sum" : (MLton.Pointer.t * int -> int) -> unit;) (fn (numbers, count) =>
  foldl op+ 0 (List.tabulate (count, fn i => let val n = MLton.Pointer.getInt64 (numbers, i) in n * n end)))

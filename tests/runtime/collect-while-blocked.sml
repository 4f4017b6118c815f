(* A branch that is blocked in a read holds up no collection, and the young data that it holds survives them. *)
(* workers: 2 8 *)

val {infd, outfd} = Posix.IO.pipe ()

fun reader () =
  let
    val held = List.tabulate (1000, fn i => Int.toString i)
    val message = Byte.bytesToString (Posix.IO.readVec (infd, 5))
  in
    message ^ " " ^ Int.toString (size (concat held)) ^ "\n"
  end

val window : int list array = Array.array (1000, [])

fun writer () =
  ( List.app (fn k => Array.update (window, k mod 1000, List.tabulate (100, fn i => i + k))) (List.tabulate (50000, fn k => k))
  ; MLton.GC.collect ()
  ; Posix.IO.writeVec (outfd, Word8VectorSlice.full (Byte.stringToBytes "hello"))
  )

val () = print (#1 (ForkJoin.par (reader, writer)))

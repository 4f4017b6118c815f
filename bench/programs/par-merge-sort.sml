(* Merge sort on arrays, with the merges parallel too. *)
val size = 4000000

structure Slice = ArraySlice

fun both (f, g) = ignore (ForkJoin.par (f, g))
fun split (slice, at) = (Slice.subslice (slice, 0, SOME at), Slice.subslice (slice, at, NONE))

(* How many elements of a sorted slice are less than the key. *)
fun rank less (slice, key) =
  let
    fun search (low, high) =
      if low = high then low
      else
        let val middle = (low + high) div 2
        in if less (Slice.sub (slice, middle), key) then search (middle + 1, high) else search (low, middle) end
  in
    search (0, Slice.length slice)
  end

fun mergeInOrder less (a, b, out) =
  let
    fun step (i, j) =
      if i + j = Slice.length out then ()
      else if i = Slice.length a orelse (j < Slice.length b andalso less (Slice.sub (b, j), Slice.sub (a, i))) then
        (Slice.update (out, i + j, Slice.sub (b, j)); step (i, j + 1))
      else (Slice.update (out, i + j, Slice.sub (a, i)); step (i + 1, j))
  in
    step (0, 0)
  end

fun merge less (a, b, out) =
  if Slice.length out <= 4096 then mergeInOrder less (a, b, out)
  else if Slice.length a < Slice.length b then merge less (b, a, out)
  else
    let
      val (a1, a2) = split (a, Slice.length a div 2)
      val (b1, b2) = split (b, rank less (b, Slice.sub (a2, 0)))
      val (out1, out2) = split (out, Slice.length a1 + Slice.length b1)
    in
      both (fn () => merge less (a1, b1, out1), fn () => merge less (a2, b2, out2))
    end

(* Sorts into `out`. The two slices start with the same contents. *)
fun sort less (spare, out) =
  if Slice.length out <= 1 then ()
  else
    let
      val half = Slice.length out div 2
      val (spare1, spare2) = split (spare, half)
      val (out1, out2) = split (out, half)
    in
      both (fn () => sort less (out1, spare1), fn () => sort less (out2, spare2));
      merge less (spare1, spare2, out)
    end

fun scramble i =
  let
    val w = Word32.fromInt i * 0wx9E3779B1
    val w = Word32.xorb (w, Word32.>> (w, 0w15)) * 0wx85EBCA77
  in
    Word32.toInt (Word32.>> (w, 0w3))
  end

fun main () =
  let
    val (spare, keys) = (Array.array (size, 0), Array.array (size, 0))
    fun fill i = (Array.update (spare, i, scramble i); Array.update (keys, i, scramble i))
  in
    ForkJoin.parfor 10000 (0, size) fill;
    sort Int.< (Slice.full spare, Slice.full keys);
    print (Int.toString (Array.foldl (fn (key, hash) => (hash * 31 + key) mod 1000003) 0 keys) ^ "\n")
  end

val () = main ()

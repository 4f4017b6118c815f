type 'a parray = 'a WeftPArray.parray

fun reduceP (combine, zero, array) = PArray.reduce combine zero array
fun concatP arrays = PArray.concat arrays

structure PArrayPair =
struct
  fun map (f, left, right) = PArray.map f (Seq.zip (left, right))
end

(* A rope is a parallel array under another name. *)
structure Rope =
struct
  open PArray
  type 'a rope = 'a parray

  val empty = Seq.empty
  val isEmpty = Seq.isEmpty
  val singleton = Seq.singleton
  val tabulate = tab
  fun tabulateSequential f (low, high) = fromVector (Vector.tabulate (Int.max (0, high - low), fn i => f (low + i)))
end

structure PArray =
struct
  open PArray

  fun toRope (array : 'a parray) = array
  val fromRope = toRope

  fun tos_int array = toString WeftManticoreText.int "," array
  fun tos_float array = toString WeftManticoreText.float "," array
  fun tos_dbl array = toString WeftManticoreText.double "," array

  local
    fun lines show arrays = "[|" ^ String.concatWith ",\n" (List.map show (toList arrays)) ^ "\n|]"
  in
    fun tos_intParr arrays = lines tos_int arrays
    fun tos_floatParr arrays = lines tos_float arrays
    fun tos_dblParr arrays = lines tos_dbl arrays
  end
end

(* The I/O functors make streams of any element type. *)
structure Prim =
  PrimIO (structure Vector = IntVector structure VectorSlice = IntVectorSlice
          structure Array = IntArray structure ArraySlice = IntArraySlice
          val someElem = 0 type pos = int val compare = Int.compare)
structure Stream =
  StreamIO (structure PrimIO = Prim
            structure Vector = IntVector structure VectorSlice = IntVectorSlice
            structure Array = IntArray structure ArraySlice = IntArraySlice
            val someElem = 0)
structure Ints = ImperativeIO (structure StreamIO = Stream structure Vector = IntVector structure Array = IntArray)

fun show v = print (String.concatWith "," (IntVector.foldr (fn (n, rest) => Int.toString n :: rest) [] v) ^ "\n")
val stream =
  Ints.mkInstream (Stream.mkInstream (Prim.openVector (IntVector.fromList [3, 4, 5, 600]), IntVector.fromList [1, 2]))
val () = show (Ints.inputN (stream, 3))
val () = show (IntVector.fromList [valOf (Ints.lookahead stream), valOf (Ints.input1 stream)])
val () = show (Ints.inputAll stream)
val () = print (Bool.toString (Ints.endOfStream stream) ^ "\n")
val out = Ints.mkOutstream (Stream.mkOutstream (Prim.nullWr (), IO.BLOCK_BUF))
val () = (Ints.output (out, IntVector.fromList [1, 2, 3]); Ints.closeOut out)
val () = Ints.output1 (out, 4) handle IO.Io {cause = IO.ClosedStream, ...} => print "closed\n"

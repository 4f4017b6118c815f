functor ImperativeIO
  (structure StreamIO : STREAM_IO
   structure Vector : MONO_VECTOR
   structure Array : MONO_ARRAY
   sharing type StreamIO.elem = Vector.elem = Array.elem
   sharing type StreamIO.vector = Vector.vector = Array.vector) : IMPERATIVE_IO =
struct
  structure StreamIO = StreamIO

  structure Imperative =
    WeftImperativeIO
      (structure StreamIO = StreamIO
       datatype instream = Cell of StreamIO.instream ref * WeftLock.t
       fun mkInstream stream = Cell (ref stream, WeftLock.new ())

       fun modify (Cell (current, lock)) step =
         WeftLock.holding lock (fn () => let val (result, rest) = step (!current) in current := rest; result end)

       fun exhausted stream =
         let val (data, rest) = StreamIO.inputAll stream in if Vector.length data = 0 then rest else exhausted rest end)

  open Imperative
end

structure WeftMLtonPointer =
struct
  type t = word64

  val null : t = 0w0
  val sizeofPointer : word = 0w8
  fun offset bytes = (_prim "convert" : word -> word64;) bytes
  fun add (pointer, bytes) = pointer + offset bytes
  fun sub (pointer, bytes) = pointer - offset bytes
  fun diff (a : t, b) = (_prim "convert" : word64 -> word;) (a - b)
  fun compare (a : t, b) = if a < b then LESS else if a = b then EQUAL else GREATER
  fun element (pointer, index, size) = pointer + size * WeftRaw.toWord (WeftIndex.fromInt index)
  fun load size (pointer, index) : 'a = (_prim "peek" : word64 -> 'a;) (element (pointer, index, size))
  fun store size (pointer, index, value : 'a) =
    (_prim "poke" : word64 * 'a -> unit;) (element (pointer, index, size), value)

  fun getInt8 place : int8 = load 0w1 place
  fun setInt8 (pointer, index, value : int8) = store 0w1 (pointer, index, value)
  fun getInt16 place : int16 = load 0w2 place
  fun setInt16 (pointer, index, value : int16) = store 0w2 (pointer, index, value)
  fun getInt32 place : int32 = load 0w4 place
  fun setInt32 (pointer, index, value : int32) = store 0w4 (pointer, index, value)
  fun getInt64 place : int64 = load 0w8 place
  fun setInt64 (pointer, index, value : int64) = store 0w8 (pointer, index, value)
  fun getWord8 place : word8 = load 0w1 place
  fun setWord8 (pointer, index, value : word8) = store 0w1 (pointer, index, value)
  fun getWord16 place : word16 = load 0w2 place
  fun setWord16 (pointer, index, value : word16) = store 0w2 (pointer, index, value)
  fun getWord32 place : word32 = load 0w4 place
  fun setWord32 (pointer, index, value : word32) = store 0w4 (pointer, index, value)
  fun getWord64 place : word64 = load 0w8 place
  fun setWord64 (pointer, index, value : word64) = store 0w8 (pointer, index, value)
  fun getReal32 place : real32 = load 0w4 place
  fun setReal32 (pointer, index, value : real32) = store 0w4 (pointer, index, value)
  fun getReal64 place : real64 = load 0w8 place
  fun setReal64 (pointer, index, value : real64) = store 0w8 (pointer, index, value)
  fun getPointer place : t = load 0w8 place
  fun setPointer (pointer, index, value : t) = store 0w8 (pointer, index, value)
end

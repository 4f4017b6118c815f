structure MLton =
struct
  (* Programs test this to learn whether this structure is real. *)
  val isMLton = true
  val debug = false
  val safe = true

  fun eq (a : 'a, b) = (_prim "identical" : 'a * 'a -> bool;) (a, b)
  fun equal (a : 'a, b) = (_prim "equal" : 'a * 'a -> bool;) (a, b)
  fun hash (x : 'a) = (_prim "convert" : word64 -> word32;) ((_prim "hash" : 'a * word64 -> word64;) (x, 0w1))

  (* Sharing only saves space, and weft leaves the heap as it is. *)
  fun share _ = ()
  fun shareAll () = ()

  local
    fun inCell value = (_import "weft_object_size" : opaque -> int64;) (WeftRaw.cast (ref value))
  in
    fun size value = WeftStatistics.large (WeftRaw.max (0, inCell value - inCell (0 : int64)))
    val sizeAll = size
  end

  structure Parallel =
  struct
    val numberOfProcessors = WeftIndex.toInt ((_import "weft_worker_count" pure : unit -> int64;) ())
    fun processorNumber () = WeftIndex.toInt ((_import "weft_worker_index" : unit -> int64;) ())
    fun compareAndSwap (cell : 'a ref) (old, new) = (_prim "refCas" : 'a ref * 'a * 'a -> 'a;) (cell, old, new)

    local
      fun checked (array, i) =
        let val i = WeftIndex.fromInt i
        in if WeftIndex.below (i, WeftArray.length array) then i else raise Subscript end

      (* An unbounded int may be boxed, so it is added to by swapping. *)
      fun addBySwapping (read, swap) (amount : int) =
        let val old = read ()
        in if eq (swap (old, old + amount), old) then old else addBySwapping (read, swap) amount end
    in
      fun arrayCompareAndSwap (array : 'a array, i) (old, new) =
        (_prim "arrayCas" : 'a array * int64 * 'a * 'a -> 'a;) (array, checked (array, i), old, new)

      fun fetchAndAdd cell amount =
        if (_prim "precision" : int -> int64;) amount = 0 then
          addBySwapping (fn () => !cell, compareAndSwap cell) amount
        else (_prim "refFetchAdd" : int ref * int -> int;) (cell, amount)

      fun arrayFetchAndAdd (array, i) amount =
        if (_prim "precision" : int -> int64;) amount = 0 then
          addBySwapping (fn () => Array.sub (array, i), arrayCompareAndSwap (array, i)) amount
        else (_prim "arrayFetchAdd" : int array * int64 * int -> int;) (array, checked (array, i), amount)
    end
  end

  structure Exn : MLTON_EXN =
  struct
    val addExnMessager = WeftExn.addMessager
    val history = WeftHistory.history
    fun defaultTopLevelHandler e = (WeftMain.report e; raise Match)
    fun getTopLevelHandler () = getOpt (!WeftMain.handler, WeftMain.report)
    fun setTopLevelHandler handler = WeftMain.handler := SOME handler
    fun topLevelHandler e = (WeftMain.uncaught e; raise Match)
  end

  (* As in a program that MLton builds without profiling. *)
  structure Profile : MLTON_PROFILE =
  struct
    structure Data =
    struct
      type t = unit ref
      fun equals (a : t, b) = a = b
      fun free (_ : t) = ()
      fun malloc () = ref ()
      fun write (_ : t, _ : string) = ()
    end

    val isOn = false
    fun withData (_ : Data.t, action) = action ()
  end

  structure Array : MLTON_ARRAY = WeftMLtonArray
  structure BinIO : MLTON_BIN_IO = WeftBinStreams
  structure CharArray : MLTON_MONO_ARRAY = WeftMLtonMono (type elem = char type t = char array)
  structure CharVector : MLTON_MONO_VECTOR = WeftMLtonMono (type elem = char type t = string)
  structure Cont = WeftMLtonCont
  structure Finalizable = WeftMLtonFinalizable
  structure GC : MLTON_GC = WeftMLtonGC
  structure IntInf : MLTON_INT_INF = WeftMLtonIntInf
  structure LargeReal = WeftMLtonReal (Real64)
  structure LargeWord : MLTON_WORD = WeftMLtonWord (Word64)
  structure Platform = WeftMLtonPlatform
  structure Pointer :> MLTON_POINTER = WeftMLtonPointer
  structure ProcEnv : MLTON_PROC_ENV = WeftMLtonProcEnv
  structure Process = WeftMLtonProcess
  structure Random : MLTON_RANDOM = WeftMLtonRandom
  structure Real = WeftMLtonReal (Real)
  structure Rlimit : MLTON_RLIMIT = WeftMLtonRlimit
  structure Rusage : MLTON_RUSAGE = WeftMLtonRusage
  structure TextIO : MLTON_TEXT_IO = WeftTextStreams
  structure Thread = WeftMLtonThread
  structure Vector : MLTON_VECTOR = WeftMLtonVector
  structure Weak = WeftMLtonWeak
  structure Word : MLTON_WORD = WeftMLtonWord (Word)
  structure Word8 : MLTON_WORD = WeftMLtonWord (Word8)
  structure Word16 : MLTON_WORD = WeftMLtonWord (Word16)
  structure Word32 : MLTON_WORD = WeftMLtonWord (Word32)
  structure Word64 = LargeWord
  structure Word8Array : MLTON_MONO_ARRAY = WeftMLtonMono (type elem = word8 type t = word8 array)
  structure Word8Vector : MLTON_MONO_VECTOR = WeftMLtonMono (type elem = word8 type t = word8 vector)

  structure Real32 =
  struct
    local structure Common = WeftMLtonReal (Real32) in open Common end
    fun castFromWord bits = (_prim "bitcast" : word32 -> real32;) bits
    fun castToWord r = (_prim "bitcast" : real32 -> word32;) r
  end

  structure Real64 =
  struct
    open LargeReal
    fun castFromWord bits = (_prim "bitcast" : word64 -> real64;) bits
    fun castToWord r = (_prim "bitcast" : real64 -> word64;) r
  end
end

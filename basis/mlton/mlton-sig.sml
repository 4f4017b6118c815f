signature MLTON_ARRAY =
sig
  val unfoldi : int * 'b * (int * 'b -> 'a * 'b) -> 'a array * 'b
end

signature MLTON_EXN =
sig
  val addExnMessager : (exn -> string option) -> unit
  val history : exn -> string list
  val defaultTopLevelHandler : exn -> 'a
  val getTopLevelHandler : unit -> (exn -> unit)
  val setTopLevelHandler : (exn -> unit) -> unit
  val topLevelHandler : exn -> 'a
end

signature MLTON_FINALIZABLE =
sig
  type 'a t
  val addFinalizer : 'a t * ('a -> unit) -> unit
  val finalizeBefore : 'a t * 'b t -> unit
  val new : 'a -> 'a t
  val touch : 'a t -> unit
  val withValue : 'a t * ('a -> 'b) -> 'b
end

signature MLTON_GC =
sig
  val collect : unit -> unit
  val pack : unit -> unit
  val setMessages : bool -> unit
  val setSummary : bool -> unit
  val unpack : unit -> unit
  structure Statistics :
  sig
    val bytesAllocated : unit -> intinf
    val lastBytesLive : unit -> intinf
    val numCopyingGCs : unit -> intinf
    val numMarkCompactGCs : unit -> intinf
    val numMinorGCs : unit -> intinf
    val maxBytesLive : unit -> intinf
  end
end

signature MLTON_IO =
sig
  type instream
  type outstream
  val inFd : instream -> WeftPosixTypes.file_desc
  val mkstemp : string -> string * outstream
  val mkstemps : {prefix : string, suffix : string} -> string * outstream
  val newIn : WeftPosixTypes.file_desc * string -> instream
  val newOut : WeftPosixTypes.file_desc * string -> outstream
  val outFd : outstream -> WeftPosixTypes.file_desc
  val tempPrefix : string -> string
end

signature MLTON_INT_INF =
sig
  type t = intinf
  val areSmall : t * t -> bool
  val gcd : t * t -> t
  val isSmall : t -> bool
  structure BigWord : WORD
  structure SmallInt : INTEGER
  datatype rep = Big of BigWord.word vector | Small of SmallInt.int
  val rep : t -> rep
  val fromRep : rep -> t option
end

signature MLTON_MONO_ARRAY =
sig
  type t
  type elem
  val fromPoly : elem array -> t
  val toPoly : t -> elem array
end

signature MLTON_MONO_VECTOR =
sig
  type t
  type elem
  val fromPoly : elem vector -> t
  val toPoly : t -> elem vector
end

signature MLTON_POINTER =
sig
  eqtype t
  val add : t * word -> t
  val compare : t * t -> order
  val diff : t * t -> word
  val getInt8 : t * int -> int8
  val getInt16 : t * int -> int16
  val getInt32 : t * int -> int32
  val getInt64 : t * int -> int64
  val getPointer : t * int -> t
  val getReal32 : t * int -> real32
  val getReal64 : t * int -> real64
  val getWord8 : t * int -> word8
  val getWord16 : t * int -> word16
  val getWord32 : t * int -> word32
  val getWord64 : t * int -> word64
  val null : t
  val setInt8 : t * int * int8 -> unit
  val setInt16 : t * int * int16 -> unit
  val setInt32 : t * int * int32 -> unit
  val setInt64 : t * int * int64 -> unit
  val setPointer : t * int * t -> unit
  val setReal32 : t * int * real32 -> unit
  val setReal64 : t * int * real64 -> unit
  val setWord8 : t * int * word8 -> unit
  val setWord16 : t * int * word16 -> unit
  val setWord32 : t * int * word32 -> unit
  val setWord64 : t * int * word64 -> unit
  val sizeofPointer : word
  val sub : t * word -> t
end

signature MLTON_PROC_ENV =
sig
  type gid
  val setenv : {name : string, value : string} -> unit
  val setgroups : gid list -> unit
end

signature MLTON_PROFILE =
sig
  structure Data :
  sig
    type t
    val equals : t * t -> bool
    val free : t -> unit
    val malloc : unit -> t
    val write : t * string -> unit
  end
  val isOn : bool
  val withData : Data.t * (unit -> 'a) -> 'a
end

signature MLTON_RANDOM =
sig
  val alphaNumChar : unit -> char
  val alphaNumString : int -> string
  val rand : unit -> word
  val seed : unit -> word option
  val srand : word -> unit
  val useed : unit -> word option
end

signature MLTON_REAL =
sig
  type t
  val fromWord : word -> t
  val fromLargeWord : word64 -> t
  val toWord : IEEEReal.rounding_mode -> t -> word
  val toLargeWord : IEEEReal.rounding_mode -> t -> word64
end

signature MLTON_RLIMIT =
sig
  structure RLim :
  sig
    type t
    val castFromSysWord : word64 -> t
    val castToSysWord : t -> word64
  end
  val infinity : RLim.t
  type t
  val coreFileSize : t
  val cpuTime : t
  val dataSize : t
  val fileSize : t
  val numFiles : t
  val lockedInMemorySize : t
  val numProcesses : t
  val residentSetSize : t
  val stackSize : t
  val virtualMemorySize : t
  val get : t -> {hard : RLim.t, soft : RLim.t}
  val set : t * {hard : RLim.t, soft : RLim.t} -> unit
end

signature MLTON_RUSAGE =
sig
  type t = {utime : WeftTime.time, stime : WeftTime.time}
  val measureGC : bool -> unit
  val rusage : unit -> {children : t, gc : t, self : t}
end

signature MLTON_VECTOR =
sig
  val create : int -> {done : unit -> 'a vector, sub : int -> 'a, update : int * 'a -> unit}
  val unfoldi : int * 'b * (int * 'b -> 'a * 'b) -> 'a vector * 'b
end

signature MLTON_WEAK =
sig
  type 'a t
  val get : 'a t -> 'a option
  val new : 'a -> 'a t
end

signature MLTON_WORD =
sig
  type t
  val bswap : t -> t
  val rol : t * word -> t
  val ror : t * word -> t
end

signature MLTON_BIN_IO = MLTON_IO
signature MLTON_TEXT_IO = MLTON_IO

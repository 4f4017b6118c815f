(* The members of MLton's internal structures that libraries reach through build/sources.mlb. *)
structure Array =
struct
  open Array

  val alloc = WeftUnsafeArray.alloc
  val unsafeSub = WeftUnsafeArray.sub
  val unsafeUpdate = WeftUnsafeArray.update
end

structure Vector =
struct
  open Vector

  val unsafeFromArray = WeftArray.freeze
  val unsafeSub = WeftUnsafeVector.sub
end

structure Word8Array =
struct
  open Word8Array

  val alloc : int -> array = WeftUnsafeArray.alloc
end

structure CharArray =
struct
  open CharArray

  val alloc : int -> array = WeftUnsafeArray.alloc
end

(* A set of flags, with every bit that one of the named constants has. *)
functor WeftBitFlags (val names : string list) =
struct
  datatype flags = Flags of int64

  val andb = WeftFileSystem.andb
  val orb = WeftFileSystem.orb

  fun named name = Flags (WeftC.constant name)
  fun bits (Flags n) = n
  fun flags sets = Flags (foldl (fn (set, n) => orb (bits set, n)) 0 sets)
  val all = flags (map named names)
  fun fromBits n = Flags (andb (n, bits all))
  fun toWord set = WeftRaw.toWord (bits set)
  fun fromWord word = fromBits (WeftRaw.fromWord word)
  fun intersect sets = Flags (foldl (fn (set, n) => andb (bits set, n)) (bits all) sets)
  fun clear (Flags unwanted, Flags n) = Flags (n - andb (unwanted, n))
  fun allSet (Flags wanted, Flags n) = andb (wanted, n) = wanted
  fun anySet (Flags wanted, Flags n) = andb (wanted, n) <> 0
end

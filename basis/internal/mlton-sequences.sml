structure WeftMLtonArray =
struct
  fun unfoldi (n, start, step) =
    let val (items, last) = WeftVector.unfold (WeftIndex.fromInt n, start, fn (i, state) => step (WeftIndex.toInt i, state))
    in (WeftVector.toArray items, last) end
end

structure WeftMLtonVector =
struct
  fun unfoldi (n, start, step) =
    WeftVector.unfold (WeftIndex.fromInt n, start, fn (i, state) => step (WeftIndex.toInt i, state))

  (* Elements are set in order, and only those that are set can be read or changed. *)
  fun create n =
    let
      val array = WeftArray.alloc (WeftIndex.checkLength (WeftIndex.fromInt n))
      val filled = ref 0
      val finished = ref false
      fun sub i = if 0 <= i andalso i < !filled then Array.sub (array, i) else raise Subscript
      fun update (i, x) =
        if !finished orelse i > !filled then raise Subscript
        else (Array.update (array, i, x); if i = !filled then filled := i + 1 else ())
      fun done () =
        if !finished then raise Fail "already got vector"
        else if !filled < n then raise Fail "vector not full"
        else (finished := true; WeftArray.freeze array)
    in
      {done = done, sub = sub, update = update}
    end
end

functor WeftMLtonMono (type elem type t) =
struct
  type elem = elem
  type t = t
  fun fromPoly (sequence : t) = sequence
  val toPoly = fromPoly
end

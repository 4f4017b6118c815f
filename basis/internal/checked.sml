(* Checked indexing. It stays at the default int, where the optimiser can match the check with the
   program's own comparisons against `length`. *)
structure WeftChecked =
struct
  local
    val inBounds = _prim "inBounds" : int * int -> bool;
  in
    val arrayLength = _prim "length" : 'a array -> int;
    val vectorLength = _prim "length" : 'a vector -> int;

    fun arraySub (a : 'a array, i) =
      if inBounds (i, arrayLength a) then (_prim "sub" : 'a array * int -> 'a;) (a, i)
      else raise Subscript

    fun vectorSub (v : 'a vector, i) =
      if inBounds (i, vectorLength v) then (_prim "sub" : 'a vector * int -> 'a;) (v, i)
      else raise Subscript

    fun update (a : 'a array, i, x) =
      if inBounds (i, arrayLength a) then (_prim "update" : 'a array * int * 'a -> unit;) (a, i, x)
      else raise Subscript

    (* Copies a window with `copy`, which is one of WeftArray's. *)
    fun copy copy ((from, start, count), to, at) =
      let val at = WeftIndex.fromInt at
      in
        WeftIndex.checkRange (WeftArray.length to, at, count);
        copy (to, at, from, start, count)
      end

    fun substring (v, start, count) =
      let val (start, count) = (WeftIndex.fromInt start, WeftIndex.fromInt count)
      in
        WeftIndex.checkRange (WeftVector.length v, start, count);
        WeftVector.extract (v, start, count)
      end
  end
end

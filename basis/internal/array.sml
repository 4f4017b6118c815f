(* The array operations that the Basis is built on. Only those that make an array from a list or
   a function check anything. *)
structure WeftArray =
struct
  local open WeftIndex in
    val alloc = _prim "alloc" : index -> 'a array;
    val length = _prim "length" : 'a array -> index;
    val sub = _prim "sub" : 'a array * index -> 'a;
    val update = _prim "update" : 'a array * index * 'a -> unit;
    val freeze = _prim "freeze" : 'a array -> 'a vector;

    (* (to, toIndex, from, fromIndex, count); the two may overlap. *)
    val copy = _prim "copy" : 'a array * index * 'a array * index * index -> unit;
    val copyVector = _prim "copy" : 'a array * index * 'a vector * index * index -> unit;

    fun toVector (a, start, count) =
      let val result = alloc count
      in copy (result, 0, a, start, count); freeze result end

    fun tabulate (n, f) =
      let
        val a = alloc (checkLength n)
        fun loop i = if i < n then (update (a, i, f i); loop (i + 1)) else a
      in
        loop 0
      end

    (* A loop of pointers would test each for the collector, so a long run is copied from its own start. *)
    fun filled (n, x : 'a) =
      let
        val a = alloc (checkLength n)
        val stored = if (_prim "isScalar" : 'a -> bool;) x orelse n < 256 then n else 128
        fun store i = if i < stored then (update (a, i, x); store (i + 1)) else ()
        fun repeat done =
          if done < n then
            let val count = if done < 2048 then done else 2048
            in copy (a, done, a, 0, if count < n - done then count else n - done); repeat (done + count) end
          else ()
      in
        store 0; repeat stored; a
      end

    fun fromList list =
      let
        val a = alloc (checkLength (listLength list))
        fun loop ([], _) = a
          | loop (x :: rest, i) = (update (a, i, x); loop (rest, i + 1))
      in
        loop (list, 0)
      end

    fun fromRevList list =
      let
        val n = listLength list
        val a = alloc (checkLength n)
        fun loop ([], _) = a
          | loop (x :: rest, i) = (update (a, i, x); loop (rest, i - 1))
      in
        loop (list, n - 1)
      end

    (* `f` gets each element with its distance from `start`. *)
    fun modify f (a, start, count) =
      let
        fun loop i =
          if i < count then (update (a, start + i, f (i, sub (a, start + i))); loop (i + 1))
          else ()
      in
        loop 0
      end
  end
end

(* Moving bytes between the heap and C. A call that may block sees only C memory, because objects move meanwhile. *)
structure WeftC =
struct
  (* Every call that may block goes through here. *)
  fun wait (call : unit -> int64) =
    let
      val () = if WeftFiber.hasThreads () then WeftFiber.beforeBlocking () else ()
      val result = call ()
    in
      if WeftFiber.hasThreads () then WeftFiber.afterBlocking () else (); result
    end

  (* The value of a C constant on the target. *)
  fun constant (name : string) =
    (_import "weft_sys_constant" pure : string * int64 -> int64;) (name, WeftVector.length name)

  fun withMemory (size : int64) (use : word64 -> 'a) : 'a =
    let
      val memory = (_import "weft_sys_allocate" : int64 -> word64;) size
      fun free () = (_import "free" : word64 -> unit;) memory
      val result = use memory handle e => (free (); raise e)
    in
      free (); result
    end

  (* The elements of these sequences are bytes or characters. *)
  fun storeArray (to, from : 'e array, start, count) =
    (_import "weft_sys_store" : word64 * 'e array * int64 * int64 -> unit;) (to, from, start, count)

  fun storeVector (to, from : 'e vector, start, count) =
    (_import "weft_sys_store" : word64 * 'e vector * int64 * int64 -> unit;) (to, from, start, count)

  fun loadArray (to : 'e array, start, from, count) =
    (_import "weft_sys_load" : 'e array * int64 * word64 * int64 -> unit;) (to, start, from, count)

  fun loadVector (from, count) =
    let val to = WeftArray.alloc count in loadArray (to, 0, from, count); WeftArray.freeze to end

  fun loadString (from : word64) : string = loadVector (from, (_import "strlen" : word64 -> int64;) from)

  fun loadNumber (from, index) = (_prim "peek" : word64 -> int64;) (from + 0w8 * WeftRaw.toWord index)

  fun storeNumbers (_, []) = ()
    | storeNumbers (to, n :: rest) = ((_prim "poke" : word64 * int64 -> unit;) (to, n); storeNumbers (to + 0w8, rest))

  fun withBytes bytes use =
    let val size = WeftVector.length bytes
    in withMemory size (fn memory => (storeVector (memory, bytes, 0, size); use (memory, size))) end
end

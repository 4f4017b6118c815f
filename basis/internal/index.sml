(* Inside the Basis, indices and lengths have 64 bits whatever the default int is. They stay below
   `maxLength ()`, so their arithmetic needs no overflow check: a structure that opens this one
   gets wrapping `+`, `-` and `*`. *)
structure WeftIndex =
struct
  type index = int64

  val op + = _prim "wrapAdd" : index * index -> index;
  val op - = _prim "wrapSub" : index * index -> index;
  val op * = _prim "wrapMul" : index * index -> index;

  (* Unsigned, so a negative first operand fails them too. *)
  val below = _prim "ltu" : index * index -> bool;
  val atMost = _prim "leu" : index * index -> bool;

  val toInt = _prim "convert" : index -> int;

  (* The width of the default int; 0 if it has no bound. *)
  fun intBits () = (_prim "precision" : int -> int64;) 0

  (* An unbounded int saturates, so it fails the same range checks as its true value would. *)
  fun fromInt (i : int) : index =
    if intBits () <> 0 then (_prim "convert" : int -> index;) i
    else
      (_prim "convertChecked" : int -> index;) i
      handle Overflow => if i < 0 then ~0x8000000000000000 else 0x7FFFFFFFFFFFFFFF

  fun maxLength () : index = if intBits () = 32 then 0x7FFFFFFF else 0xFFFFFFFFFF

  fun checkLength n = if atMost (n, maxLength ()) then n else raise Size

  fun checkRange (length, start, count) =
    if atMost (start, length) andalso atMost (count, length - start) then () else raise Subscript

  (* The checked start and count of a part of `length` elements. NONE runs to the end. *)
  fun range (length, start, count) =
    let val start = fromInt start
    in
      case count of
        NONE => if atMost (start, length) then (start, length - start) else raise Subscript
      | SOME count =>
          let val count = fromInt count
          in checkRange (length, start, count); (start, count) end
    end

  fun listLength list =
    let
      fun loop ([], n) = n
        | loop (_ :: rest, n) = loop (rest, n + 1)
    in
      loop (list, 0)
    end

  fun compareIndices (a : index, b) = if a < b then LESS else if a = b then EQUAL else GREATER
end

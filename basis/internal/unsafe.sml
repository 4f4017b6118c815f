structure WeftUnsafeArray =
struct
  val sub = _prim "sub" : 'a array * int -> 'a;
  val update = _prim "update" : 'a array * int * 'a -> unit;

  fun alloc n = WeftArray.alloc (WeftIndex.checkLength (WeftIndex.fromInt n))
  fun create (n, x) = WeftArray.tabulate (WeftIndex.fromInt n, fn _ => x)
end

structure WeftUnsafeVector =
struct
  val sub = _prim "sub" : 'a vector * int -> 'a;
end

functor WeftUnsafeArrayFn (type elem) =
struct
  open WeftUnsafeArray

  type elem = elem
  type array = elem array

  val create = alloc
end

functor WeftUnsafeVectorFn (type elem) =
struct
  open WeftUnsafeVector

  type elem = elem
  type vector = elem vector
end

(* Making scopes, cancelling them, and waiting for that. *)
structure WeftScope =
struct
  local
    open WeftFiber
  in
    fun inside parent = Scope {checked = ref 0, stopped = WeftRaw.cast (WeftLatch.new ()), parent = parent}

    (* The caller is masked. The scope's fibers may go on running until WeftScheduler.settle has returned. *)
    fun cancel Everlasting = ()
      | cancel (Scope {checked, stopped, ...}) =
          ( checked := ~1
          ; (_prim "refFetchAdd" : int64 ref * int64 -> int64;) (cancellations, 1)
          ; WeftLatch.set (WeftRaw.cast stopped) )

    (* One of these opens when the scope is cancelled. *)
    fun latches Everlasting : WeftLatch.t list = []
      | latches (Scope {stopped, parent, ...}) = WeftRaw.cast stopped :: latches parent

    fun same (a, b) = (_prim "identical" : scope * scope -> bool;) (a, b)

    fun encloses (Everlasting, _) = true
      | encloses (_, Everlasting) = false
      | encloses (outer, inner as Scope {parent, ...}) = same (outer, inner) orelse encloses (outer, parent)
  end
end

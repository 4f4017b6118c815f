(* Forks whose right branch is cancelled when the left one raises. Only a branch that is stolen becomes a task. *)
structure WeftCancellingFork =
struct
  fun guard action =
    (_import "weft_guard_fork" collects : opaque -> bool;) (WeftRaw.cast (ref (WeftFiber.Guard action)))

  (* The join waits for this branch, so a cancelled task has stopped before the left one's exception goes on. *)
  fun stolen right =
    let val task = WeftTask.new right
    in
      if guard (fn () => ignore (WeftTask.abort task)) then raise WeftTask.Cancelled
      else WeftTask.runNow task handle WeftTask.Cancelled => (WeftScheduler.settle (); raise WeftTask.Cancelled)
    end

  fun fork (left, right, unstolen, joined) = WeftPlainFork.fork (left, fn () => stolen (fn () => right ()), unstolen, joined)
end

structure WeftPair = WeftForkFn (WeftCancellingFork)

(* Forks whose right branch is cancelled when the left one raises. Only a branch that is stolen becomes a task. *)
structure WeftCancellingFork =
struct
  datatype theft = Possible | Refused | Made of WeftTask.any

  fun stolen (theft, right) =
    let val task = WeftTask.new right
    in
      if WeftLatch.swap (theft, Possible, Made (WeftTask.any task)) then WeftTask.runNow task
      else raise WeftTask.Cancelled
    end

  fun refuse theft =
    if WeftLatch.swap (theft, Possible, Refused) then ()
    else case !theft of Made task => WeftTask.cancelAll [task] | _ => ()

  fun fork (left, right, unstolen, joined) =
    let val theft = ref Possible
    in
      WeftPlainFork.fork
        (fn () => left () handle e => (refuse theft; raise e), fn () => stolen (theft, fn () => right ()), unstolen, joined)
    end
end

structure WeftPair = WeftForkFn (WeftCancellingFork)

signature CONTINUATION =
sig
  (* Raised by a throw that would enter or leave a branch of a fork, a task or a thread. *)
  exception CrossesFork

  (* Marks a `reset` that gives an 'r. *)
  type 'r prompt
  val reset : ('r prompt -> 'r) -> 'r
  val shift : 'r prompt -> (('a -> 'r) -> 'r) -> 'a
end

structure Continuation :> CONTINUATION =
struct
  exception CrossesFork = WeftBranch.CrossesFork
  exception Prompt of unit ref

  type 'r prompt = unit ref

  fun reset body = let val prompt = ref () in WeftHandler.install ([Prompt prompt], fn () => body prompt) end

  fun shift prompt (body : ('a -> 'r) -> 'r) =
    WeftHandler.suspend (fn Prompt other => if other = prompt then SOME () else NONE | _ => NONE,
      fn ((), handler, rest) =>
        WeftHandler.resume (WeftHandler.remove handler, fn () =>
          WeftHandler.install (#clauses rest, fn () => body (fn x => WeftHandler.continue (rest, x)))))
end

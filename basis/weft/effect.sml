signature EFFECT =
sig
  (* An operation that takes an 'a and gives a 'b. *)
  type ('a, 'b) effect
  (* The rest of a body, which waits for a 'b, together with its handler, which gives an 'r. *)
  type ('b, 'r) resumption
  type 'r clause

  exception Unhandled

  val new : unit -> ('a, 'b) effect
  val perform : ('a, 'b) effect -> 'a -> 'b
  val on : ('a, 'b) effect -> ('a * ('b, 'r) resumption -> 'r) -> 'r clause
  val try : 'r clause list -> (unit -> 'r) -> 'r
  val resume : ('b, 'r) resumption * 'b -> 'r
  val discontinue : ('b, 'r) resumption * exn -> 'r
end

structure Effect :> EFFECT =
struct
  type ('b, 'r) resumption = 'b WeftHandler.suspension
  type ('a, 'b) entry = 'a * WeftBranch.handlers * 'b WeftHandler.suspension -> 'b
  type ('a, 'b) effect = {wrap : ('a, 'b) entry -> exn, select : exn -> ('a, 'b) entry option}
  type 'r clause = exn

  exception Unhandled = WeftHandler.Unhandled

  fun new () : ('a, 'b) effect =
    let exception Clause of ('a, 'b) entry
    in {wrap = Clause, select = fn Clause entry => SOME entry | _ => NONE} end

  fun perform ({select, ...} : ('a, 'b) effect) x =
    WeftHandler.suspend (select, fn (entry, handler, rest) => entry (x, handler, rest))

  fun on ({wrap, ...} : ('a, 'b) effect) (clause : 'a * ('b, 'r) resumption -> 'r) =
    wrap (fn (x, handler, rest) => WeftHandler.resume (WeftHandler.remove handler, fn () => clause (x, rest)))

  fun try clauses body = WeftHandler.install (clauses, body)
  val resume = WeftHandler.continue
  val discontinue = WeftHandler.discontinue
end

signature ASYNC =
sig
  type 'a promise

  (* Raised by `await` of a promise that has been cancelled. *)
  exception Cancelled

  val async : (unit -> 'a) -> 'a promise
  val await : 'a promise -> 'a
  val isDone : 'a promise -> bool
  (* Returns once the computation, and all that it started with `async` or a fork, has stopped. *)
  val cancel : 'a promise -> unit

  (* Both cancel the rest when they return or raise. *)
  val all : 'a promise list -> 'a list
  val first : 'a promise list -> 'a
  val withTimeout : Time.time -> (unit -> 'a) -> 'a option
end

structure Async :> ASYNC =
struct
  type 'a promise = 'a WeftTask.t

  exception Cancelled = WeftTask.Cancelled

  val async = WeftTask.start
  val await = WeftTask.wait
  fun isDone promise = isSome (WeftTask.poll promise)
  val cancel = WeftTask.cancel

  fun all promises =
    List.map await promises handle e => (WeftTask.cancelAll (List.map WeftTask.any promises); raise e)

  fun first [] = raise Empty
    | first promises = await (WeftTask.race (List.map WeftTask.any promises, fn () => List.find isDone promises))

  fun withTimeout time body = first [async (fn () => SOME (body ())), async (fn () => (OS.Process.sleep time; NONE))]
end

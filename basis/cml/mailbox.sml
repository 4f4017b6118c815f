signature MAILBOX =
sig
  type 'a mbox
  val mailbox : unit -> 'a mbox
  val sameMailbox : 'a mbox * 'a mbox -> bool
  val send : 'a mbox * 'a -> unit
  val recv : 'a mbox -> 'a
  val recvEvt : 'a mbox -> 'a CML.event
  val recvPoll : 'a mbox -> 'a option
end

structure Mailbox :> MAILBOX =
struct
  (* The oldest message, those after it, and the rest in reverse. *)
  type 'a mail = 'a * 'a list * 'a list
  type 'a mbox = 'a mail WeftCell.t

  fun oldest ((x, _, _) : 'a mail) = x
  fun rest (_, [], []) = NONE
    | rest (x, [], back) = rest (x, List.rev back, [])
    | rest (_, x :: front, back) = SOME (x, front, back)

  fun mailbox () = WeftCell.new NONE
  val sameMailbox = WeftCell.same

  fun send (box, x) =
    ignore (WeftCell.write (box, fn NONE => SOME (x, [], []) | SOME (first, front, back) => SOME (first, front, x :: back)))

  fun recv box = oldest (WeftCell.read (box, rest))
  fun recvEvt box = CML.wrap (WeftCell.event (box, rest), oldest)
  fun recvPoll box = Option.map oldest (WeftCell.poll (box, rest))
end

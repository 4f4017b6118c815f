(* What `pcase` and `|?|` stand for. *)
structure WeftRace =
struct
  datatype 'a state = Running | Returned of 'a | Raised of exn

  fun state task =
    case WeftTask.poll task of
      NONE => Running
    | SOME (WeftTask.Value value) => Returned value
    | SOME (WeftTask.Raised exn) => Raised exn

  (* The decisions of a `pcase`. *)
  val fire = SOME
  fun wait () = NONE

  fun choose operands =
    let
      val tasks = map WeftTask.start operands
      (* `verdict` is the leftmost exception so far, until a task proves to be running. *)
      fun decide ([], verdict) = (case verdict of SOME (Raised exn) => raise exn | _ => NONE)
        | decide (task :: rest, verdict) =
            case (state task, verdict) of
              (Returned value, _) => SOME value
            | (Raised _, SOME _) => decide (rest, verdict)
            | (other, _) => decide (rest, SOME other)
    in
      WeftTask.race (map WeftTask.any tasks, fn () => decide (tasks, NONE))
    end
end

structure Cont =
struct
  type 'a cont = 'a MLton.Cont.t
  val callec = MLton.Cont.callcc
  val throw = MLton.Cont.throw
end

(* All parallel work shares one group of workers. *)
structure WorkStealing =
struct
  datatype work_group = Workers
  fun workGroup () = Workers
end

structure ImplicitThread =
struct
  fun runOnWorkGroup (_ : WorkStealing.work_group, body) = body ()
end

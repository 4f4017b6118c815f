(* An exception stops a right side that has really started, however it meets the thief. *)
(* stress: false *)
fun say text = print (text ^ "\n")
fun spin counter : int = (counter := !counter + 1; spin counter)

(* `body` gets a function that raises once the other, which never returns, has been called. One worker runs a
     loop in order, so it does not wait for ever. *)
fun stopped body =
  let
    val (started, counter) = (SyncVar.iVar (), ref 0)
    fun fail () : int = (CML.select [SyncVar.iGetEvt started, CML.timeOutEvt (Time.fromMilliseconds 100)]; raise Div)
    fun endless () = ((SyncVar.iPut (started, ()) handle SyncVar.Put => ()); spin counter handle _ => 0)
    val seen = (body (fail, endless); ~1) handle Div => !counter
  in
    OS.Process.sleep (Time.fromMilliseconds 5); !counter = seen
  end
fun check (name, body) = say (name ^ " " ^ Bool.toString (stopped body))
fun pick (fail, endless) x = if x = 1 then fail () else endless ()

val () = check ("tuple", fn (fail, endless) => ignore (| fail (), endless () |))
val () = check ("nested", fn (fail, endless) => ignore (| (| 1, fail () |), (| ForkJoin.par (endless, endless), endless () |) |))
val () = check ("reduce", fn both => ignore (PArray.reduce (pick both o #2) 0 [| 1 to 1000 |]))
val () = check ("scan", fn both => ignore (PArray.scan (pick both o #2) 0 [| 1 to 1000 |]))
val () = check ("segreduce", fn both => ignore (PArray.segreduce (pick both o #2, 0, [| [| 1 |], [| 2 |] |])))

(* A left side of every short length, so that some raise just as the thief arrives. *)
fun busy n = if n < 2 then n else busy (n - 1) + busy (n - 2)
fun race i = (ignore (| if i mod 7 = 0 then CML.yield () else (), 1 div (busy (i mod 22) * 0), spin (ref 0) |); 0) handle Div => 1
val () = say (Int.toString (foldl op + 0 (List.tabulate (2000, race))))

(* The right side's own exception still comes when the left side returns. *)
val gate = CML.channel ()
val () = ignore (| CML.recv gate, (CML.send (gate, ()); raise Fail "right") |) handle Fail text => say text

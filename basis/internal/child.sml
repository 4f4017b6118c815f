(* Child processes with redirected standard streams, for Unix and MLton.Process. *)
structure WeftChild =
struct
  datatype file_desc = datatype WeftPosixTypes.file_desc

  exception MisuseOfForget
  exception DoublyRedirected

  (* The parent's end of a pipe to a child. It has one owner, so that it is closed once. *)
  datatype pipe_end =
    Absent
  | GivenAway
  | Bare of file_desc
  | TextIn of TextIO.instream
  | TextOut of TextIO.outstream
  | BinIn of BinIO.instream
  | BinOut of BinIO.outstream

  datatype source = Inherit | Pipe | File of string | Descriptor of file_desc | Sibling of pipe_end ref

  type t = {pid : WeftPosixTypes.pid, ends : pipe_end ref list, ending : int64 option ref}

  fun fd pipeEnd = case !pipeEnd of Bare fd => fd | Absent => raise MisuseOfForget | _ => raise DoublyRedirected

  fun adopt (make, wrap) pipeEnd = let val stream = make (fd pipeEnd, "<process>") in pipeEnd := wrap stream; stream end
  fun textIn pipeEnd = case !pipeEnd of TextIn stream => stream | _ => adopt (WeftTextStreams.newIn, TextIn) pipeEnd
  fun textOut pipeEnd = case !pipeEnd of TextOut stream => stream | _ => adopt (WeftTextStreams.newOut, TextOut) pipeEnd
  fun binIn pipeEnd = case !pipeEnd of BinIn stream => stream | _ => adopt (WeftBinStreams.newIn, BinIn) pipeEnd
  fun binOut pipeEnd = case !pipeEnd of BinOut stream => stream | _ => adopt (WeftBinStreams.newOut, BinOut) pipeEnd

  fun close pipeEnd =
    case !pipeEnd of
      Bare fd => (pipeEnd := GivenAway; WeftPosixIO.close fd)
    | TextIn stream => TextIO.closeIn stream
    | TextOut stream => TextIO.closeOut stream
    | BinIn stream => BinIO.closeIn stream
    | BinOut stream => BinIO.closeOut stream
    | _ => ()

  fun create {path, arguments, environment, sources} : t =
    let
      val private = WeftC.constant "O_CLOEXEC"
      val childEnds = ref []
      val ends = map (fn _ => ref Absent) sources
      fun closeAll () = app WeftPosixIO.close (!childEnds)
      fun temporary (Fd fd) = (childEnds := Fd fd :: !childEnds; fd)
      (* A copy above 2 cannot be overwritten while the child's streams are put in place. *)
      fun handOver (Fd fd) =
        (if List.exists (fn other => other = Fd fd) (!childEnds) then () else ignore (temporary (Fd fd));
         temporary (Fd (WeftPosixIO.control (fd, "F_DUPFD_CLOEXEC", 3))))
      fun connect (source, (target : int64, parentEnd)) =
        case source of
          Inherit => target
        | Descriptor fd => handOver fd
        | Sibling other => handOver (fd other) before other := GivenAway
        | File name =>
            let
              val flags =
                if target = 0 then WeftC.constant "O_RDONLY" else WeftFile.creating () + WeftC.constant "O_TRUNC"
            in
              handOver (Fd (WeftFile.openPath (name, flags + private, WeftFile.readableAndWritable)))
            end
        | Pipe =>
            let val {infd, outfd} = WeftPosixIO.pipeWith private
            in
              if target = 0 then (parentEnd := Bare outfd; handOver infd) else (parentEnd := Bare infd; handOver outfd)
            end
      fun start () =
        WeftPosixProcess.spawn
          { program = path, searchPath = false, arguments = WeftOSPath.file path :: arguments, environment = environment
          , streams = ListPair.map connect (sources, ListPair.zip ([0, 1, 2], ends)) }
      val pid = start () handle e => (closeAll (); app close ends; raise e)
    in
      closeAll (); {pid = pid, ends = ends, ending = ref NONE}
    end

  (* A child that did not read all of its input is still waited for. *)
  fun reap ({pid, ends, ending} : t) =
    case !ending of
      SOME known => WeftOSProcess.Status known
    | NONE =>
        let
          val () = app (fn pipeEnd => close pipeEnd handle IO.Io _ => abandon pipeEnd) ends
          val (_, result) = WeftPosixProcess.await (WeftPosixProcess.W_CHILD pid, 0)
        in
          ending := SOME result; WeftOSProcess.Status result
        end

  and abandon pipeEnd =
    case !pipeEnd of
      TextOut stream => WeftOut.abandon (!(WeftRaw.cast stream : WeftTextIO.outstream))
    | BinOut stream => WeftOut.abandon (!(WeftRaw.cast stream : WeftBinIO.outstream))
    | _ => ()

  (* Once the child is reaped, its id may belong to another process. *)
  fun kill ({pid, ending, ...} : t, signal) =
    if isSome (!ending) then () else WeftPosixProcess.kill (WeftPosixProcess.K_PROC pid, signal)
end

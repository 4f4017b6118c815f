(* Streams on descriptors, and back. The casts only cross the seal of TextIO or BinIO. *)
functor WeftDescriptorStreams
  (type instream
   type outstream
   type raw_in
   type raw_out
   val descriptorIn : int64 * string -> raw_in
   val descriptorOut : int64 * string -> raw_out
   val inDescriptor : raw_in -> WeftFile.iodesc option
   val outDescriptor : raw_out -> WeftFile.iodesc option) =
struct
  type instream = instream
  type outstream = outstream

  fun newIn (WeftPosixTypes.Fd fd, name) : instream = WeftRaw.cast (descriptorIn (fd, name))
  fun newOut (WeftPosixTypes.Fd fd, name) : outstream = WeftRaw.cast (descriptorOut (fd, name))

  fun known (SOME (WeftFile.Iodesc fd)) = WeftPosixTypes.Fd fd
    | known NONE = WeftError.failWith "EBADF"

  fun inFd (stream : instream) = known (inDescriptor (WeftRaw.cast stream))
  fun outFd (stream : outstream) = known (outDescriptor (WeftRaw.cast stream))

  fun mkstemps affixes =
    let val (name, fd) = WeftFileSystem.createUnique affixes in (name, newOut (WeftPosixTypes.Fd fd, name)) end

  fun mkstemp prefix = mkstemps {prefix = prefix, suffix = ""}
  fun tempPrefix name = WeftFileSystem.temporaryDirectory () ^ "/" ^ name
end

structure WeftTextStreams =
  WeftDescriptorStreams (open WeftTextIO
                         type raw_in = instream
                         type raw_out = outstream
                         type instream = TextIO.instream
                         type outstream = TextIO.outstream)

structure WeftBinStreams =
  WeftDescriptorStreams (open WeftBinIO
                         type raw_in = instream
                         type raw_out = outstream
                         type instream = BinIO.instream
                         type outstream = BinIO.outstream)

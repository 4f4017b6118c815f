structure WeftStdOut =
struct
  val stream : char WeftOut.t ref = ref (WeftOut.onDescriptor (1, "<stdOut>", WeftOut.usualMode 1, WeftOut.isNewline))
end

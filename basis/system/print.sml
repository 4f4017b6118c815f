fun print (text : string) =
  let val out = !WeftStdOut.stream in WeftOut.output (out, text); WeftOut.flush out end

val exnName = WeftExn.name
val exnMessage = WeftExn.message

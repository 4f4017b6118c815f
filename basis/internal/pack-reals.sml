structure WeftPackReals = WeftPackRealsFn (val checked = true)

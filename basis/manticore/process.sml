structure Process = OS.Process

(* Stream and datagram sockets carry bytes within this process, with and without blocking. *)
fun say xs = print (String.concatWith " " xs ^ "\n")
val slice = Word8VectorSlice.full o Byte.stringToBytes
val text = Byte.bytesToString
val loopback = valOf (NetHostDB.fromString "127.0.0.1")
val () =
  say (map (fn s => case NetHostDB.fromString s of SOME a => NetHostDB.toString a | NONE => "NONE")
    ["127.1", " 0x7f.0.010.9x", "2130706433", "x"])

val listener = INetSock.TCP.socket ()
val () =
  (Socket.Ctl.setREUSEADDR (listener, true); Socket.bind (listener, INetSock.toAddr (loopback, 0));
    Socket.listen (listener, 1))
val () = say (map Bool.toString [Socket.Ctl.getREUSEADDR listener, isSome (Socket.acceptNB listener)])
val client = INetSock.TCP.socket ()
val () = Socket.connect (client, Socket.Ctl.getSockName listener)
val (server, peer) = Socket.accept listener
val () =
  say [NetHostDB.toString (#1 (INetSock.fromAddr peer)),
    Bool.toString (Socket.sameAddr (peer, Socket.Ctl.getSockName client))]
val () =
  say [Bool.toString (isSome (Socket.recvVecNB (server, 9))), Int.toString (Socket.sendVec (client, slice "ping"))]
val {rds, ...} =
  Socket.select {rds = [Socket.sockDesc client, Socket.sockDesc server], wrs = [], exs = [], timeout = NONE}
val () = say (map (fn ready => Bool.toString (Socket.sameDesc (ready, Socket.sockDesc server))) rds)
val () = say [text (Socket.recvVec' (server, 2, {peek = true, oob = false})), text (Socket.recvVec (server, 9))]
val () =
  (Socket.shutdown (client, Socket.NO_SENDS); say [Int.toString (Word8Vector.length (Socket.recvVec (server, 9)))])
val () = (Socket.close client; Socket.close server; Socket.close listener)

val udp = INetSock.UDP.socket ()
val () = Socket.bind (udp, INetSock.toAddr (loopback, 0))
val () = Socket.sendVecTo (udp, Socket.Ctl.getSockName udp, slice "datagram")
val buffer = Word8Array.array (10, 0wx2E)
val (count, sender) = Socket.recvArrFrom (udp, Word8ArraySlice.slice (buffer, 1, NONE))
val () = say [Int.toString count, text (Word8Array.vector buffer), Socket.AF.toString (Socket.familyOfAddr sender)]

val (left, right) : Socket.active UnixSock.stream_sock * Socket.active UnixSock.stream_sock =
  UnixSock.Strm.socketPair ()
val () =
  (Socket.sendVec (left, slice "pair");
    say [text (Socket.recvVec (right, 9)), UnixSock.fromAddr (UnixSock.toAddr "some/path")])

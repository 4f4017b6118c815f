(* An echo server on the loopback interface, with a thread for each connection, and three clients that use it.
   A thread that waits for its socket holds no worker, so one worker is enough. *)

fun sendAll (socket, bytes) =
  if Word8VectorSlice.isEmpty bytes then ()
  else sendAll (socket, Word8VectorSlice.subslice (bytes, Socket.sendVec (socket, bytes), NONE))

(* Passes each piece that arrives to `each`, until the other side has finished. *)
fun receiveAll (socket, each) =
  let val bytes = Socket.recvVec (socket, 4096)
  in if Word8Vector.length bytes = 0 then Socket.close socket else (each bytes; receiveAll (socket, each)) end

fun echo connection = receiveAll (connection, fn bytes => sendAll (connection, Word8VectorSlice.full bytes))

fun serve listener : unit = (CML.spawnc echo (#1 (Socket.accept listener)); serve listener)

fun request (address, text) =
  let
    val socket = INetSock.TCP.socket ()
    val pieces = ref []
  in
    Socket.connect (socket, address);
    sendAll (socket, Word8VectorSlice.full (Byte.stringToBytes text));
    Socket.shutdown (socket, Socket.NO_SENDS);
    receiveAll (socket, fn bytes => pieces := Byte.bytesToString bytes :: !pieces);
    concat (rev (!pieces))
  end

(* Port 0 lets the system choose a free one. *)
val listener : Socket.passive INetSock.stream_sock = INetSock.TCP.socket ()
val () = Socket.bind (listener, INetSock.toAddr (valOf (NetHostDB.fromString "127.0.0.1"), 0))
val () = Socket.listen (listener, 64)
val address = Socket.Ctl.getSockName listener
val _ = CML.spawnc serve listener

val replies = Async.all (map (fn text => Async.async (fn () => request (address, text))) ["one", "two", "three"])
val () = app (fn reply => print ("echoed " ^ reply ^ "\n")) replies

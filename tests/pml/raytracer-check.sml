(* The picture has its header and size, blue sky in the top corner, and the red sphere on the left. *)
val picture = Byte.bytesToString (BinIO.inputAll (BinIO.openIn "picture.ppm"))
val header = "P6\n16 10\n255\n"
fun level (x, y, channel) = ord (String.sub (picture, size header + 3 * (16 * y + x) + channel))
val checks =
  [ String.isPrefix header picture
  , size picture = size header + 3 * 16 * 10
  , level (0, 0, 2) > level (0, 0, 0)
  , level (2, 5, 0) > level (2, 5, 2) + 30 ]
val () = print (String.concatWith " " (map Bool.toString checks) ^ "\n")

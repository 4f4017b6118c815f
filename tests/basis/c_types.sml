val labs = _import "labs" : C_Long.int -> C_Long.int;
val strlen = _import "strlen" : string -> C_Size.word;
val () = print (C_Long.toString (labs ~5000000000) ^ " " ^ C_Size.toString (strlen "four\000") ^ "\n")
val widths = map valOf [C_SChar.precision, C_Short.precision, C_Int.precision, C_Intptr.precision] @ [C_UInt.wordSize, C_Float.precision]
val () = print (String.concatWith " " (map Int.toString widths) ^ "\n")

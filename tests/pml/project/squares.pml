fun squares n : int parray = [| i * i | i in [| 1 to n |] |]
fun total array = PArray.reduce op + 0 array

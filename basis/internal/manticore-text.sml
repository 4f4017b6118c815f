(* Manticore writes numbers as C does. *)
structure WeftManticoreText =
struct
  fun signed text = if String.isPrefix "~" text then "-" ^ String.extract (text, 1, NONE) else text
  fun int n = signed (Int.toString n)
  fun long n = signed (Int64.toString n)
  fun double r = signed (Real64.fmt (StringCvt.FIX (SOME 10)) r)
  fun float r = signed (Real32.fmt (StringCvt.FIX (SOME 6)) r)
end

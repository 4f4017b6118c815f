structure Counter =
struct
  val () = print "loaded\n"
  val count = ref 0
  fun next () = (count := !count + 1; !count)
end

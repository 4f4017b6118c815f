fun fst (first, _) = first
fun snd (_, second) = second
fun nth (list, index) = List.nth (list, index)

structure Print =
struct
  val print = print
  fun printLn text = print (text ^ "\n")
  fun printOrd code = print (str (chr code))
end

structure Ref =
struct
  datatype ref = datatype ref
  val new = ref
  val get = !
  val set = op :=
end

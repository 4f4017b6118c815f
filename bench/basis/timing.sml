(* Each program here is built with this file in front of it. It prints a line for each operation:
   the name, the CPU milliseconds and a checksum. Arguments choose operations by name. *)
fun measure (name, repeats) (operation : int -> int) =
  if null (CommandLine.arguments ()) orelse List.exists (fn a => a = name) (CommandLine.arguments ())
  then
    let
      val timer = Timer.startCPUTimer ()
      fun loop (i, sum) = if i = repeats then sum else loop (i + 1, (sum + operation i) mod 1000003)
      val sum = loop (0, 0)
      val {usr, sys} = Timer.checkCPUTimer timer
      val milliseconds = Time.toMilliseconds (Time.+ (usr, sys))
    in
      print (concat [name, " ", LargeInt.toString milliseconds, " ", Int.toString sum, "\n"])
    end
  else ()

(* Times `operation` on two inputs of 16 elements, and on two of 100,000, for `work` elements in all. *)
fun measureSizes (name, work) (make : int -> 'a) (operation : 'a -> int) =
  app
    (fn (suffix, n) =>
       let val inputs = Vector.fromList [make n, make (n + 1)]
       in measure (name ^ suffix, work div n) (fn i => operation (Vector.sub (inputs, i mod 2))) end)
    [("/small", 16), ("/large", 100000)]

fun count holds = if holds then 1 else 0

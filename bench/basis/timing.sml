(* Each program here is built with this file in front of it. It prints a line for each operation:
   the name, the CPU nanoseconds that one call takes, and a checksum. Arguments choose the
   operations whose names contain one of them. *)
fun isChosen name =
  null (CommandLine.arguments ())
  orelse List.exists (fn part => String.isSubstring part name) (CommandLine.arguments ())

val leastSeconds = 0.03

(* `operation` gets the numbers from 0 to 1023, over and over. *)
fun measure name (operation : int -> int) =
  let
    fun repeat (i, n, sum) =
      if i = n then sum
      else repeat (i + 1, n, Word.xorb (0w3 * sum, Word.fromInt (operation (i mod 1024))))
    fun seconds timer =
      let val {usr, sys} = Timer.checkCPUTimer timer in Time.toReal (Time.+ (usr, sys)) end
    fun run (timer, done, batch, sum) =
      let val (sum, spent) = (repeat (0, batch, sum), seconds timer)
      in
        (* The sum is used, so that the work cannot be dropped. *)
        if spent >= leastSeconds andalso sum <> 0wx123456789 then 1E9 * spent / real (done + batch)
        else run (timer, done + batch, if spent < leastSeconds / 8.0 then 2 * batch else batch, sum)
      end
  in
    if isChosen name then
      let
        val checksum = repeat (0, 3, 0w0)
        val nanoseconds = run (Timer.startCPUTimer (), 0, 1, 0w0)
      in
        print (concat [name, " ", Real.fmt (StringCvt.FIX (SOME 2)) nanoseconds, " ", Word.toString checksum, "\n"])
      end
    else ()
  end

(* Times `operation` at each size, on two inputs in turn. *)
fun measureAt sizes name (make : int -> 'a) (operation : 'a -> int) =
  app
    (fn n =>
       let val name = name ^ "/" ^ Int.toString n
       in
         if isChosen name then
           let val inputs = Vector.fromList [make n, make (n + 1)]
           in measure name (fn i => operation (Vector.sub (inputs, i mod 2))) end
         else ()
       end)
    sizes

fun measureSizes name = measureAt [16, 100000] name

fun count holds = if holds then 1 else 0
fun same x = x
fun twice make n = (make n, make n)

(* These look at a result, so that it has to be made. *)
fun middleChar s = size s + ord (String.sub (s, size s div 2))
fun middle v = Vector.sub (v, Vector.length v div 2) : int
fun middleCell a = Array.sub (a, Array.length a div 2) : int

fun text n =
  CharVector.tabulate (n, fn i =>
    if i mod 48 = 11 then #"\n" else if i mod 6 = 5 then #" " else chr (97 + i * 7 mod 23))

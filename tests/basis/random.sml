(* A seeded generator, and a way to state a property, for the cases that list this file. *)
local val state = ref (0w1 : Word64.word) in
  fun randomWord () =
    let
      val () = state := !state + 0wx9E3779B97F4A7C15
      fun mix w = Word64.xorb (w, Word64.>> (w, 0w31)) * 0wxBF58476D1CE4E5B9
    in
      mix (mix (!state))
    end
end

fun below n = Word64.toInt (Word64.>> (randomWord (), 0w33)) mod n
fun oneOf choices = List.nth (choices, below (length choices))

fun property (name, trials) holds =
  let
    fun from i =
      if i = trials then " holds\n" else if holds () then from (i + 1) else " fails in trial " ^ Int.toString i ^ "\n"
  in
    print (name ^ from 0)
  end

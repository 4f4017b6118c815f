(* A call in tail position in the scope of a pval stays a tail call. *)
(* heap: 32M *)
(* stress: false *)
fun id x = x

(* Each round holds a big array until its pval has been used. *)
fun sum (0, total) = total
  | sum (n, total) =
      let
        pval cells = Array.array (10000, n)
        pval one = id 1
      in
        n > 0 andalso one = 1 orelse raise Fail "unreachable";
        case n mod 2 of
          0 => sum (n - 1, total + Array.sub (cells, 0))
        | _ => sum (n - one, total + Array.sub (cells, 1))
      end

val () = print (Int.toString (sum (3000, 0)) ^ "\n")

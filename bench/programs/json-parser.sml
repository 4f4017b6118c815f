(* Parser combinators, a JSON grammar built from them, and a printer whose output is parsed back. *)
val rounds = 100

signature INPUT =
sig
  type t
  val next : t -> (char * t) option
  val offset : t -> int
end

functor Combinators (Input : INPUT) =
struct
  datatype 'a reply = Ok of 'a * Input.t | Failed of int * string
  type 'a parser = Input.t -> 'a reply

  exception Syntax of int * string

  fun return x input = Ok (x, input)
  fun fail what input = Failed (Input.offset input, what)
  fun bind (p, f) input = case p input of Ok (x, rest) => f x rest | Failed why => Failed why
  fun map f p = bind (p, return o f)
  fun left (p, q) = bind (p, fn x => map (fn _ => x) q)
  fun right (p, q) = bind (p, fn _ => q)
  fun pair (p, q) = bind (p, fn x => map (fn y => (x, y)) q)
  fun delay make input = make () input

  (* Of two failures, the one that got further is reported. *)
  fun either (p, q) input =
    case p input of
      Failed (first as (at, _)) =>
        (case q input of Failed (second as (later, _)) => Failed (if later >= at then second else first) | ok => ok)
    | ok => ok

  fun choice what parsers = foldr either (fail what) parsers
  fun optional p = either (map SOME p, return NONE)

  (* No alternative is tried once `p` fails. *)
  fun commit p input = case p input of Failed why => raise Syntax why | ok => ok

  fun satisfy what test input =
    case Input.next input of
      SOME (c, rest) => if test c then Ok (c, rest) else fail what input
    | NONE => fail what input

  fun char c = satisfy (str c) (fn d => c = d)
  fun word text = CharVector.foldr (fn (c, rest) => right (char c, rest)) (return ()) text

  fun many p =
    let fun loop found input = case p input of Ok (x, rest) => loop (x :: found) rest | Failed _ => Ok (rev found, input)
    in loop [] end

  fun many1 p = map op :: (pair (p, many p))
  fun separated (p, separator) = either (map op :: (pair (p, many (right (separator, commit p)))), return [])
  fun atEnd input = if isSome (Input.next input) then fail "the end" input else Ok ((), input)
  fun run p input = case left (p, atEnd) input of Ok (x, _) => x | Failed why => raise Syntax why
end

structure Json =
struct
  datatype t = Null | Bool of bool | Number of int * int | String of string | Array of t list | Object of (string * t) list

  fun quote s = "\"" ^ String.translate (fn #"\"" => "\\\"" | #"\\" => "\\\\" | #"\n" => "\\n" | c => str c) s ^ "\""
  fun integer n = if n < 0 then "-" ^ Int.toString (~n) else Int.toString n

  fun toString value =
    let
      fun block (_, opener, closer, _, []) out = closer :: opener :: out
        | block (indent, opener, closer, item, first :: rest) out =
            let
              val inner = indent ^ "  "
              val out = item inner first (inner :: opener :: out)
            in
              closer :: indent :: foldl (fn (x, out) => item inner x (inner :: "," :: out)) out rest
            end
      fun member indent (key, value) out = write indent value (": " :: quote key :: out)
      and write _ Null out = "null" :: out
        | write _ (Bool b) out = Bool.toString b :: out
        | write _ (Number (digits, 0)) out = integer digits :: out
        | write _ (Number (digits, exponent)) out = integer exponent :: "e" :: integer digits :: out
        | write _ (String s) out = quote s :: out
        | write indent (Array items) out = block (indent, "[", "]", write, items) out
        | write indent (Object members) out = block (indent, "{", "}", member, members) out
    in
      concat (rev (write "\n" value []))
    end

  fun size (Array items) = foldl (fn (item, n) => n + size item) 1 items
    | size (Object members) = foldl (fn ((_, item), n) => n + size item) 1 members
    | size _ = 1
end

structure Grammar =
struct
  structure P = Combinators (struct
    type t = substring
    val next = Substring.getc
    fun offset s = #2 (Substring.base s)
  end)
  open P

  infix 3 <* *> <&>
  infix 2 >>
  infixr 1 <|>
  fun p <* q = left (p, q)
  fun p *> q = right (p, q)
  fun p <&> q = pair (p, q)
  fun p >> f = map f p
  fun p <|> q = either (p, q)

  val blanks = many (satisfy "a blank" Char.isSpace)
  fun token p = p <* blanks
  fun symbol c = token (char c)
  fun keyword (text, value) = token (word text) *> return value

  val natural = many1 (satisfy "a digit" Char.isDigit) >> foldl (fn (c, n) => 10 * n + ord c - ord #"0") 0
  val integer = char #"-" *> natural >> ~ <|> natural
  val number = token (integer <&> optional (char #"e" *> commit integer)) >> (fn (n, e) => Json.Number (n, getOpt (e, 0)))

  val escape = char #"\\" *> commit (choice "an escape" [char #"\"", char #"\\", char #"n" *> return #"\n"])
  val plain = satisfy "a character" (fn c => c <> #"\"" andalso c <> #"\\")
  val string = char #"\"" *> many (plain <|> escape) <* commit (symbol #"\"") >> implode

  fun bracketed (opener, p, closer) = symbol opener *> separated (p, symbol #",") <* commit (symbol closer)

  fun value () =
    choice "a value"
      [ string >> Json.String
      , number
      , bracketed (#"[", delay value, #"]") >> Json.Array
      , bracketed (#"{", string <* commit (symbol #":") <&> commit (delay value), #"}") >> Json.Object
      , keyword ("null", Json.Null)
      , keyword ("true", Json.Bool true)
      , keyword ("false", Json.Bool false) ]

  fun parse text = run (blanks *> value ()) (Substring.full text)
end

structure Sample =
struct
  val seed = ref 1
  fun below n = (seed := (!seed * 1103 + 12347) mod 1048573; !seed mod n)

  val words = Vector.fromList ["id", "name", "a \"quoted\" word", "line\nbreak", "path\\to", "items", "created at"]
  fun text () = Vector.sub (words, below (Vector.length words)) ^ Int.toString (below 100)

  fun value depth =
    case below (if depth = 0 then 5 else 9) of
      0 => Json.Null
    | 1 => Json.Bool (below 2 = 0)
    | 2 => Json.Number (below 200000 - 100000, below 3 - 1)
    | 3 => Json.String (text ())
    | 4 => Json.Number (below 100, 0)
    | 5 => Json.Array (List.tabulate (below 8, fn _ => value (depth - 1)))
    | _ => Json.Object (List.tabulate (below 6, fn _ => (text (), value (depth - 1))))
end

fun round (_, (nodes, bytes, errors)) =
  let
    val document = Json.Array (List.tabulate (400, fn _ => Sample.value 5))
    val text = Json.toString document
    val parsed = Grammar.parse text
    val cut = substring (text, 0, Sample.below (size text div 4))
    val error = (ignore (Grammar.parse cut); 0) handle Grammar.Syntax (at, what) => at + size what
  in
    if parsed = document then (nodes + Json.size parsed, bytes + size text, errors + error)
    else raise Fail "the text does not parse back"
  end

fun main () =
  let val (nodes, bytes, errors) = foldl round (0, 0, 0) (List.tabulate (rounds, ignore))
  in print (String.concatWith " " (map Int.toString [nodes, bytes, errors]) ^ "\n") end

val () = main ()

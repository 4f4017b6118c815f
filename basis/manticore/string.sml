structure String =
struct
  open String
  fun same (a : string, b) = a = b
  fun tokenize separators text = tokens (Char.contains separators) text
end

(* The top-level types, for signatures and structures that shadow their names. *)
structure WeftDefault =
struct
  type int = int
  type word = word
  type real = real
  type char = char
  type string = string
end

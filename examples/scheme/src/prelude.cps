// The values and primitives of the language. A Scheme program cannot name what starts with `%`.
cps 1
data value { Int(i64), Bool(bool), Nil, Pair(value, value), Procedure(fn(value) -> (value)) }
data exn { Error(string) }

fun main() {
  call `%program`() ret done exn failed
done:
  import "weft_exit" (0:i32)  unreachable
failed(error: exn):
  message: string = field Error 0 (error)  length: i64 = seq_length(message)
  import "write" (2:i32, message, length)
  import "weft_exit" (1:i32)  unreachable
}

// The compiler writes the top-level expressions here.
fun `%program`() { return() }

// Calls and continuations

fun `%apply`(procedure: value, args: value) -> (value) {
  switch procedure { Procedure => go, _ => wrong }
go:
  code: fn(value) -> (value) = field Procedure 0 (procedure)
  apply(code, args)
wrong:
  raise(Error("expected a procedure\n"))
}

fun `call/cc`(args: value) -> (value) {
  call `%one`(args) ret go
go(receiver: value):
  code: fn(cont(value)) -> (value) = closure `%receive`(receiver)
  capture(code)
}

fun `%receive`(receiver: value, k: cont(value)) -> (value) {
  code: fn(value) -> (value) = closure `%throw`(k)
  escape: value = construct Procedure(code)  args: value = construct Pair(escape, Nil)
  call `%apply`(receiver, args)
}

fun `%throw`(k: cont(value), args: value) -> (value) {
  result: fn() -> (value) = closure `%one`(args)
  resume(k, result)
}

fun `%par`(left: value, right: value) -> (value) {
  fork call `%apply`(left, Nil), call `%apply`(right, Nil) unstolen alone joined both exn raise
alone(first: value):
  call `%apply`(right, Nil) ret later
later(second: value):
  jump both(first, second)
both(a: value, b: value):
  pair: value = construct Pair(a, b)  return(pair)
}

// Checks

fun `%head`(pair: value) -> (value) {
  switch pair { Pair => go, _ => wrong }
go:
  head: value = field Pair 0 (pair)  return(head)
wrong:
  raise(Error("expected a pair, or another argument\n"))
}

fun `%tail`(pair: value) -> (value) {
  call `%head`(pair) ret go
go(head: value):
  tail: value = field Pair 1 (pair)  return(tail)
}

fun `%no_more`(args: value) -> (unit) {
  switch args { Nil => go, _ => wrong }
go:
  return(())
wrong:
  raise(Error("too many arguments\n"))
}

fun `%one`(args: value) -> (value) {
  call `%tail`(args) ret check
check(rest: value):
  call `%no_more`(rest) ret go
go(checked: unit):
  call `%head`(args)
}

fun `%two`(args: value) -> (value, value) {
  call `%tail`(args) ret second
second(rest: value):
  call `%one`(rest) ret go
go(b: value):
  a: value = field Pair 0 (args)  return(a, b)
}

fun `%two_integers`(args: value) -> (i64, i64) {
  call `%two`(args) ret first
first(a: value, b: value):
  switch a { Int => second, _ => wrong }
second:
  switch b { Int => go, _ => wrong }
go:
  x: i64 = field Int 0 (a)  y: i64 = field Int 0 (b)  return(x, y)
wrong:
  raise(Error("expected an integer\n"))
}

fun `%is_true`(test: value) -> (bool) {
  switch test { Bool => boolean, _ => other }
boolean:
  truth: bool = field Bool 0 (test)  return(truth)
other:
  return(true)
}

// Primitives. Arithmetic wraps at 64 bits.

fun `+`(args: value) -> (value) {
  call `%two_integers`(args) ret go
go(a: i64, b: i64):
  c: i64 = add(a, b)  result: value = construct Int(c)  return(result)
}

fun `-`(args: value) -> (value) {
  call `%two_integers`(args) ret go
go(a: i64, b: i64):
  c: i64 = sub(a, b)  result: value = construct Int(c)  return(result)
}

fun `*`(args: value) -> (value) {
  call `%two_integers`(args) ret go
go(a: i64, b: i64):
  c: i64 = mul(a, b)  result: value = construct Int(c)  return(result)
}

fun `<`(args: value) -> (value) {
  call `%two_integers`(args) ret go
go(a: i64, b: i64):
  c: bool = slt(a, b)  result: value = construct Bool(c)  return(result)
}

fun `=`(args: value) -> (value) {
  call `%two_integers`(args) ret go
go(a: i64, b: i64):
  c: bool = eq(a, b)  result: value = construct Bool(c)  return(result)
}

fun list(args: value) -> (value) { return(args) }

fun cons(args: value) -> (value) {
  call `%two`(args) ret go
go(a: value, b: value):
  pair: value = construct Pair(a, b)  return(pair)
}

fun car(args: value) -> (value) { call `%one`(args) ret go  go(pair: value): call `%head`(pair) }
fun cdr(args: value) -> (value) { call `%one`(args) ret go  go(pair: value): call `%tail`(pair) }

fun `null?`(args: value) -> (value) {
  call `%one`(args) ret go
go(items: value):
  switch items { Nil => yes, _ => no }
yes:
  return(Bool(true))
no:
  return(Bool(false))
}

// Printing

fun `%print`(shown: value) -> (unit) {
  call `%show`(shown) ret done
done:
  call `%write`("\n") ret end
end:
  return(())
}

fun `%write`(text: string) {
  length: i64 = seq_length(text)  import "write" (1:i32, text, length)  return()
}

fun `%show`(shown: value) {
  switch shown { Int => integer, Bool => boolean, Nil => empty, Pair => pair, Procedure => code }
integer:
  n: i64 = field Int 0 (shown)  below: bool = slt(n, 0)  negated: i64 = sub(0, n)
  sign: string = choose(below, "-", "")  size: i64 = choose(below, negated, n)
  call `%write`(sign) ret digits
digits:
  call `%digits`(size)
boolean:
  truth: bool = field Bool 0 (shown)  text: string = choose(truth, "#t", "#f")
  call `%write`(text)
empty:
  call `%write`("()")
pair:
  call `%items`("(", shown)
code:
  call `%write`("#<procedure>")
}

fun `%items`(before: string, pair: value) {
  head: value = field Pair 0 (pair)  tail: value = field Pair 1 (pair)
  call `%write`(before) ret first
first:
  call `%show`(head) ret rest
rest:
  switch tail { Nil => close, Pair => more, _ => dot }
more:
  call `%items`(" ", tail)
dot:
  call `%write`(" . ") ret last
last:
  call `%show`(tail) ret close
close:
  call `%write`(")")
}

fun `%digits`(n: i64) {
  tens: i64 = udiv(n, 10)
  switch tens { 0 => last, _ => earlier }
earlier:
  call `%digits`(tens) ret last
last:
  units: i64 = urem(n, 10)  wide: i64 = add(units, 48)  digit: i8 = truncate(wide)
  buffer: array(i8) = seq_new(1)  seq_set(buffer, 0, digit)
  text: string = seq_freeze(buffer)
  call `%write`(text)
}

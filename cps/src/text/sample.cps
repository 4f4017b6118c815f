cps 1
file 0 "sample.sml"
data exn { Fail(string), Match }
data list { nil, `::`(i64, list) }
type t0 = fn((i64, f64), ref(i8, i16), array(intinf), vector(f32)) -> (opaque)
const c0 = "a string that is too long to be written where it is used\x00\"\n"
global g0: list

fun main() top_level @0:1 {
  set_global g0(`::`(1, `::`(-2, nil)))
  touch((c0, 1.5, 1e-7:f32, 0x7ff0000000000000:f64, -1:i8))
  touch((12345678901234567890123:intinf, undefined:t0))
  v0: fn(i64) -> (i64) = closure sum(nil)
  v1: list = get_global g0()
  fork call sum(v1, 0), apply(v0, 5) unstolen k1 joined k2 exn k3 @0:2
k1(v2: i64):
  jump k2(v2, 5)
k2(v3: i64, v4: i64):
  v5: array(i8, i64) = seq_new(1)
  seq_set 1 (v5, 0, v3)
  v6: i64 = address "abs" ()
  v7: i32 = import * pure signed(1) (v6, -3:i8)
  capture(&sum#1()) exn k3
k3(v8: exn):
  import "weft_exit" (1:i32)
  unreachable
}

fun sum(v0: list, v1: i64) -> (i64) {
  switch v0 { `::` => k1, _ => k2 }
k1:
  v2: i64 = field `::` 0 (v0)
  v3: list = field `::` 1 (v0)
  v4: i64 = add(v1, v2)
  call sum(v3, v4)
k2:
  switch v1 { -1 => k3, 0 => k4 }
k3:
  raise(Match)
k4:
  return(v1)
}

fun sum#1(v0: cont()) {
  resume(v0, &main#1())
}

fun main#1() {
  return()
}

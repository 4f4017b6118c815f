functor WeftMathFn (type t) : MATH =
struct
  structure Width = WeftRealWidthFn (type t = t)
  open Width

  type real = t
  type single = real32
  type double = real64

  val pi = fromDouble 3.14159265358979323846
  val e = fromDouble 2.71828182845904523536

  val sqrt = _prim "sqrt" : t -> t;

  fun sin x =
    unary (_import "sinf" pure : single -> single;, _import "sin" pure : double -> double;) x
  fun cos x =
    unary (_import "cosf" pure : single -> single;, _import "cos" pure : double -> double;) x
  fun tan x =
    unary (_import "tanf" pure : single -> single;, _import "tan" pure : double -> double;) x
  fun asin x =
    unary (_import "asinf" pure : single -> single;, _import "asin" pure : double -> double;) x
  fun acos x =
    unary (_import "acosf" pure : single -> single;, _import "acos" pure : double -> double;) x
  fun atan x =
    unary (_import "atanf" pure : single -> single;, _import "atan" pure : double -> double;) x
  fun exp x =
    unary (_import "expf" pure : single -> single;, _import "exp" pure : double -> double;) x
  fun ln x =
    unary (_import "logf" pure : single -> single;, _import "log" pure : double -> double;) x
  fun log10 x =
    unary (_import "log10f" pure : single -> single;, _import "log10" pure : double -> double;) x
  fun sinh x =
    unary (_import "sinhf" pure : single -> single;, _import "sinh" pure : double -> double;) x
  fun tanh x =
    unary (_import "tanhf" pure : single -> single;, _import "tanh" pure : double -> double;) x

  (* The Basis, unlike C, keeps the sign of an infinity. *)
  fun cosh x =
    if widen x < ~1.7976931348623157E308 then x
    else
      unary (_import "coshf" pure : single -> single;, _import "cosh" pure : double -> double;) x

  fun atan2 point =
    binary
      (_import "atan2f" pure : single * single -> single;,
       _import "atan2" pure : double * double -> double;) point

  (* C gives 1 for a base of 1 or ~1 and an exponent that is not finite; the Basis gives NaN. *)
  fun pow (x, y) =
    if abs (widen y) <= 1.7976931348623157E308 orelse abs (widen x) < 1.0 orelse abs (widen x) > 1.0
    then
      binary
        (_import "powf" pure : single * single -> single;,
         _import "pow" pure : double * double -> double;) (x, y)
    else fromDouble (widen y - widen y)
end

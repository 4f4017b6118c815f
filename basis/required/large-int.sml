structure LargeInt = WeftIntFn (type t = intinf)

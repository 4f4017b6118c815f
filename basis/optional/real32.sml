structure Real32 = WeftRealFn (type t = real32)

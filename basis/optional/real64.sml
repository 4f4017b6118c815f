structure Real64 = WeftRealFn (type t = real64)

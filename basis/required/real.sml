structure Real = WeftRealFn (type t = real)

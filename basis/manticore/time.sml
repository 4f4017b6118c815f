(* A time is a `long`, in microseconds. *)
structure Time =
struct
  type time = int64

  fun now () = Int64.fromLarge (Time.toMicroseconds (Time.now ()))
  fun fromSecs (seconds : int64) : time = seconds * 1000000
  fun toSecs (time : time) = Int64.quot (time, 1000000)
  fun toString time = WeftManticoreText.signed (Time.toString (Time.fromMicroseconds (Int64.toLarge time)))

  fun timeToEval f =
    let
      val start = now ()
      val result = f ()
    in
      (result, now () - start)
    end
end

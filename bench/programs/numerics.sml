(* Orbits by Runge-Kutta, a dense and a sparse linear solver, Fourier transforms and adaptive quadrature. *)
val rounds = 5

fun for (low, high) f = if low < high then (f low; for (low + 1, high) f) else ()
fun iterate (0, _, x) = x
  | iterate (n, f, x) = iterate (n - 1, f, f x)

signature SPACE =
sig
  type t
  val add : t * t -> t
  val scale : real * t -> t
end

functor RungeKutta (Space : SPACE) =
struct
  open Space

  fun step (slope, h) y =
    let
      val k1 = slope y
      val k2 = slope (add (y, scale (h / 2.0, k1)))
      val k3 = slope (add (y, scale (h / 2.0, k2)))
      val k4 = slope (add (y, scale (h, k3)))
    in
      add (y, scale (h / 6.0, add (add (k1, k4), scale (2.0, add (k2, k3)))))
    end
end

structure Point =
struct
  type t = {x : real, y : real, z : real}
  val origin = {x = 0.0, y = 0.0, z = 0.0}
  fun add (a : t, b : t) = {x = #x a + #x b, y = #y a + #y b, z = #z a + #z b}
  fun scale (k, {x, y, z} : t) = {x = k * x, y = k * y, z = k * z}
  fun sub (a, b) = add (a, scale (~1.0, b))
  fun norm ({x, y, z} : t) = Math.sqrt (x * x + y * y + z * z)
end

structure Orbits =
struct
  type body = {position : Point.t, velocity : Point.t}

  structure Solver = RungeKutta (struct
    type t = body list
    val add = ListPair.map (fn (a : body, b : body) =>
      {position = Point.add (#position a, #position b), velocity = Point.add (#velocity a, #velocity b)})
    fun scale (k, bodies) =
      map (fn {position, velocity} => {position = Point.scale (k, position), velocity = Point.scale (k, velocity)}) bodies
  end)

  fun pull (mass, offset) = let val r = Point.norm offset + 0.01 in Point.scale (mass / (r * r * r), offset) end

  fun slope (bodies : body list) =
    let
      fun force here =
        foldl (fn (other, sum) => Point.add (sum, pull (1E~6, Point.sub (#position other, here))))
          (pull (1.0, Point.sub (Point.origin, here))) bodies
    in
      map (fn {position, velocity} => {position = velocity, velocity = force position}) bodies
    end

  fun run steps =
    let
      fun planet i =
        let val r = 1.0 + real i
        in {position = {x = r, y = 0.0, z = 0.01 * r}, velocity = {x = 0.0, y = 1.0 / Math.sqrt r, z = 0.0}} end
      val final = iterate (steps, Solver.step (slope, 0.005), List.tabulate (8, planet))
    in
      foldl (fn (body, sum) => sum + #x (#position body)) 0.0 final
    end
end

structure Linear =
struct
  exception Singular

  fun dot (a, b) = Array.foldli (fn (i, x, sum) => sum + x * Array.sub (b, i)) 0.0 a
  fun addScaled (y, k, x) = Array.modifyi (fn (i, v) => v + k * Array.sub (x, i)) y

  (* Gaussian elimination with pivoting. Each row ends with its right-hand side. *)
  fun solve rows =
    let
      val n = Array.length rows
      fun at (i, j) = Array.sub (Array.sub (rows, i), j)
      fun eliminate k =
        let
          val best = Array.foldli (fn (i, _, b) => if i > k andalso abs (at (i, k)) > abs (at (b, k)) then i else b) k rows
          val pivot = Array.sub (rows, best)
        in
          if abs (at (best, k)) < 1E~12 then raise Singular else ();
          Array.update (rows, best, Array.sub (rows, k));
          Array.update (rows, k, pivot);
          for (k + 1, n) (fn i => addScaled (Array.sub (rows, i), ~(at (i, k)) / at (k, k), pivot))
        end
      val x = Array.array (n, 0.0)
      fun substitute i = Array.update (x, i, (at (i, n) - dot (x, Array.sub (rows, i))) / at (i, i))
    in
      for (0, n) eliminate;
      for (0, n) (fn i => substitute (n - 1 - i));
      x
    end

  fun conjugateGradient (multiply, b) =
    let
      fun copy v = Array.tabulate (Array.length v, fn i => Array.sub (v, i))
      val (x, residual, direction) = (Array.array (Array.length b, 0.0), copy b, copy b)
      fun improve error =
        if error < 1E~14 then x
        else
          let
            val image = multiply direction
            val stride = error / dot (direction, image)
            val () = (addScaled (x, stride, direction); addScaled (residual, ~stride, image))
            val next = dot (residual, residual)
          in
            Array.modifyi (fn (i, d) => Array.sub (residual, i) + next / error * d) direction;
            improve next
          end
    in
      improve (dot (b, b))
    end

  fun laplacian side u =
    let fun at (i, j) = if i < 0 orelse j < 0 orelse i >= side orelse j >= side then 0.0 else Array.sub (u, i * side + j)
    in
      Array.tabulate (side * side, fn k =>
        let val (i, j) = (k div side, k mod side)
        in 4.0 * at (i, j) - at (i - 1, j) - at (i + 1, j) - at (i, j - 1) - at (i, j + 1) end)
    end
end

structure Fourier =
struct
  type complex = real * real
  fun plus ((a, b), (c, d)) : complex = (a + c, b + d)
  fun minus ((a, b), (c, d)) : complex = (a - c, b - d)
  fun times ((a, b), (c, d)) : complex = (a * c - b * d, a * d + b * c)

  fun transform (signal : complex vector) =
    let
      val size = Vector.length signal
      val roots = Vector.tabulate (size, fn k => let val a = ~2.0 * Math.pi * real k / real size in (Math.cos a, Math.sin a) end)
      fun part (start, stride) =
        if stride = size then Vector.fromList [Vector.sub (signal, start)]
        else
          let
            val even = part (start, 2 * stride)
            val odd = Vector.mapi (fn (k, z) => times (Vector.sub (roots, k * stride), z)) (part (start + stride, 2 * stride))
            fun combine f = Vector.mapi (fn (k, z) => f (z, Vector.sub (odd, k))) even
          in
            Vector.concat [combine plus, combine minus]
          end
    in
      part (0, 1)
    end
end

fun integrate f (low, high, tolerance) =
  let
    fun simpson (a, fa, b, fb) = let val m = (a + b) / 2.0 val fm = f m in (m, fm, (b - a) / 6.0 * (fa + 4.0 * fm + fb)) end
    fun refine (a, fa, b, fb, (m, fm, whole), tolerance) =
      let val (left, right) = (simpson (a, fa, m, fm), simpson (m, fm, b, fb))
      in
        if abs (#3 left + #3 right - whole) <= 15.0 * tolerance then #3 left + #3 right
        else refine (a, fa, m, fm, left, tolerance / 2.0) + refine (m, fm, b, fb, right, tolerance / 2.0)
      end
  in
    refine (low, f low, high, f high, simpson (low, f low, high, f high), tolerance)
  end

fun experiment round =
  let
    fun noise i = real ((i mod 1013 * (i mod 1021) + 17 * round) mod 1009) / 1009.0 - 0.5
    fun row i = Array.tabulate (301, fn j => noise (301 * i + j) + (if i = j then 6.0 else 0.0))
    val dense = Linear.solve (Array.tabulate (300, row))
    val heat = Linear.conjugateGradient (Linear.laplacian 120, Array.tabulate (120 * 120, noise))
    val spectrum = Fourier.transform (Vector.tabulate (65536, fn i => (noise i, 0.0)))
    val peak = Vector.foldl (fn ((a, b), most) => Real.max (most, Math.sqrt (a * a + b * b))) 0.0 spectrum
    fun ridge y = integrate (fn x => 1.0 / (0.01 + x * x + y * y)) (~1.0, 1.0 + real round, 1E~9)
    val figures =
      [Orbits.run (20000 + round), Linear.dot (dense, dense), Linear.dot (heat, heat), peak, integrate ridge (0.0, 1.0, 1E~7)]
  in
    String.concatWith " " (map (Real.fmt (StringCvt.FIX (SOME 3))) figures) ^ "\n"
  end

val () = app print (List.tabulate (rounds, experiment))

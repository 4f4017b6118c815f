(* Traces a few spheres over a chequered floor, and writes the picture as a PPM file.

       weft run examples/raytracer.pml -- spheres.ppm 800

   The arguments are the file's name and the picture's width. All the parallelism is in `render`. *)

structure Vec =
struct
  type t = real * real * real
  fun add ((a, b, c) : t, (x, y, z)) = (a + x, b + y, c + z)
  fun sub ((a, b, c) : t, (x, y, z)) = (a - x, b - y, c - z)
  fun scale (k, (x, y, z) : t) = (k * x, k * y, k * z)
  fun dot ((a, b, c) : t, (x, y, z)) = a * x + b * y + c * z
  fun normalise v = scale (1.0 / Math.sqrt (dot (v, v)), v)
  fun mix (share, a, b) = add (scale (1.0 - share, a), scale (share, b))
end

type ray = {origin : Vec.t, direction : Vec.t}
type hit = {distance : real, normal : Vec.t, colour : Vec.t, mirror : real}

datatype shape = Floor | Sphere of {centre : Vec.t, radius : real, colour : Vec.t, mirror : real}

val scene =
  [ Floor
  , Sphere {centre = (0.0, 1.0, 5.0), radius = 1.0, colour = (0.9, 0.9, 0.9), mirror = 0.8}
  , Sphere {centre = (~1.9, 0.7, 4.4), radius = 0.7, colour = (0.9, 0.1, 0.1), mirror = 0.15}
  , Sphere {centre = (1.6, 0.5, 3.8), radius = 0.5, colour = (0.1, 0.3, 0.9), mirror = 0.15}
  , Sphere {centre = (~0.5, 0.25, 3.2), radius = 0.25, colour = (0.9, 0.7, 0.1), mirror = 0.3} ]

val eye = (0.0, 1.3, 0.0)
val sun = Vec.normalise (~1.0, 2.0, ~1.2)

(* A ray that leaves a surface must not hit it again through rounding. *)
val margin = 1E~6

fun along ({origin, direction} : ray, distance) = Vec.add (origin, Vec.scale (distance, direction))

fun intersect (ray as {origin = (_, height, _), direction = (_, rise, _)} : ray) Floor : hit option =
      if rise > ~margin then NONE
      else
        let
          val distance = ~height / rise
          val (x, _, z) = along (ray, distance)
          val grey = if (floor x + floor z) mod 2 = 0 then 0.85 else 0.2
        in
          SOME {distance, normal = (0.0, 1.0, 0.0), colour = (grey, grey, grey), mirror = 0.1}
        end
  | intersect ray (Sphere {centre, radius, colour, mirror}) =
      let
        val toCentre = Vec.sub (centre, #origin ray)
        val closest = Vec.dot (toCentre, #direction ray)
        val square = radius * radius - Vec.dot (toCentre, toCentre) + closest * closest
        val distance = if square < 0.0 then 0.0 else closest - Math.sqrt square
      in
        if distance < margin then NONE
        else SOME {distance, normal = Vec.normalise (Vec.sub (along (ray, distance), centre)), colour, mirror}
      end

fun firstHit ray =
  let
    fun nearer (shape, best : hit option) =
      case (intersect ray shape, best) of
        (SOME new, SOME old) if #distance new >= #distance old => best
      | (NONE, _) => best
      | (new, _) => new
  in
    foldl nearer NONE scene
  end

fun trace (ray as {direction = direction as (_, rise, _), ...} : ray, bounces) =
  case firstHit ray of
    NONE => Vec.mix (abs rise, (0.8, 0.9, 1.0), (0.1, 0.3, 0.9))
  | SOME {distance, normal, colour, mirror} =>
      let
        val origin = along (ray, distance)
        val inShadow = isSome (firstHit {origin, direction = sun})
        val light = if inShadow then 0.0 else Real.max (0.0, Vec.dot (normal, sun))
        val own = Vec.scale (0.15 + 0.85 * light, colour)
        val reflected = Vec.sub (direction, Vec.scale (2.0 * Vec.dot (direction, normal), normal))
      in
        if bounces = 0 then own else Vec.mix (mirror, own, trace ({origin, direction = reflected}, bounces - 1))
      end

(* The mean of four rays through the pixel. *)
fun pixel (width, height) (x, y) =
  let
    fun sample ((dx, dy), sum) =
      let
        val right = (real x + dx - real width / 2.0) / real width
        val up = (real height / 2.0 - real y - dy) / real width
        val direction = Vec.normalise (right, up - 0.08, 0.75)
      in
        Vec.add (sum, Vec.scale (0.25, trace ({origin = eye, direction}, 5)))
      end
  in
    foldl sample (0.0, 0.0, 0.0) [(0.25, 0.25), (0.75, 0.25), (0.25, 0.75), (0.75, 0.75)]
  end

(* Rows of sky are cheap and rows of mirrors costly. Idle workers split whichever loop has work left. *)
fun render (size as (width, height)) =
  [| [| pixel size (x, y) | x in [| 0 to width - 1 |] |] | y in [| 0 to height - 1 |] |]

fun write (path, (width, height), rows) =
  let
    fun byte level = chr (round (255.0 * Math.sqrt (Real.min (1.0, level))))
    fun encode row = concat (PArray.toList [| implode [byte r, byte g, byte b] | (r, g, b) in row |])
    val out = BinIO.openOut path
    fun output text = BinIO.output (out, Byte.stringToBytes text)
  in
    output (concat ["P6\n", Int.toString width, " ", Int.toString height, "\n255\n"]);
    PArray.app output [| encode row | row in rows |];
    BinIO.closeOut out
  end

fun draw (path, width) =
  let val size = (width, width * 5 div 8)
  in write (path, size, render size); print ("wrote " ^ path ^ "\n") end

fun usage () =
  (TextIO.output (TextIO.stdErr, "usage: raytracer [FILE.ppm [WIDTH]]\n"); OS.Process.exit OS.Process.failure)

val () =
  case CommandLine.arguments () of
    [] => draw ("spheres.ppm", 800)
  | [path] => draw (path, 800)
  | [path, width] => (case Int.fromString width of SOME width if width > 1 => draw (path, width) | _ => usage ())
  | _ => usage ()

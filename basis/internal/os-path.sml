structure WeftOSPath =
struct
  exception Path
  exception InvalidArc

  val parentArc = ".."
  val currentArc = "."

  fun isSlash c = c = #"/"
  fun isAbsolute path = String.isPrefix "/" path
  fun isRelative path = not (isAbsolute path)
  fun isRoot path = path = "/"
  fun validVolume {isAbs = _ : bool, vol} = vol = ""
  fun getVolume (_ : string) = ""
  fun validArc arc = if CharVector.exists isSlash arc then raise InvalidArc else arc

  fun fromString "" = {isAbs = false, vol = "", arcs = []}
    | fromString path =
        let val arcs = String.fields isSlash path
        in {isAbs = isAbsolute path, vol = "", arcs = if isAbsolute path then tl arcs else arcs} end

  fun arcsOf path = #arcs (fromString path)

  fun toString {isAbs = false, vol = _, arcs = "" :: _} = raise Path
    | toString {isAbs, vol, arcs} =
        if vol <> "" then raise Path else (if isAbs then "/" else "") ^ String.concatWith "/" (map validArc arcs)

  fun concat (path, rest) =
    if isAbsolute rest then raise Path
    else if rest = "" then (if path <> "/" andalso String.isSuffix "/" path then substring (path, 0, size path - 1)
      else path)
    else if path = "" orelse String.isSuffix "/" path then path ^ rest
    else path ^ "/" ^ rest

  fun splitDirFile path =
    let val (front, file) = Substring.splitr (not o isSlash) (Substring.full path)
    in
      {dir = if Substring.size front = 1 then "/"
        else Substring.string (Substring.trimr 1 front), file = Substring.string file}
    end

  fun joinDirFile {dir = "", file} = validArc file
    | joinDirFile {dir, file} = (if String.isSuffix "/" dir then dir else dir ^ "/") ^ validArc file

  fun dir path = #dir (splitDirFile path)
  fun file path = #file (splitDirFile path)

  fun getParent "/" = "/"
    | getParent path =
        case splitDirFile path of
          {file = "", ...} => path ^ ".."
        | {file = ".", ...} => path ^ "."
        | {file = "..", ...} => path ^ "/.."
        | {dir = "", ...} => "."
        | {dir, ...} => dir

  fun splitBaseExt path =
    let val (stem, ext) = Substring.splitr (fn c => c <> #".") (Substring.full (file path))
    in
      if Substring.size stem < 2 orelse Substring.isEmpty ext then {base = path, ext = NONE}
      else {base = substring (path, 0, size path - Substring.size ext - 1), ext = SOME (Substring.string ext)}
    end

  fun joinBaseExt {base, ext} = case getOpt (ext, "") of "" => base | ext => base ^ "." ^ ext
  fun base path = #base (splitBaseExt path)
  fun ext path = #ext (splitBaseExt path)

  fun canonicalArcs path =
    let
      fun step ("", kept) = kept
        | step (".", kept) = kept
        | step ("..", []) = if isAbsolute path then [] else [".."]
        | step ("..", last :: earlier) = if last = ".." then ".." :: last :: earlier else earlier
        | step (arc, kept) = arc :: kept
    in
      rev (foldl step [] (arcsOf path))
    end

  fun relative [] = "."
    | relative arcs = String.concatWith "/" arcs

  fun mkCanonical path =
    if isAbsolute path then "/" ^ String.concatWith "/" (canonicalArcs path) else relative (canonicalArcs path)

  fun isCanonical path = path = mkCanonical path

  fun mkAbsolute {path, relativeTo} =
    if isRelative relativeTo then raise Path else if isAbsolute path then path
    else mkCanonical (concat (relativeTo, path))

  fun mkRelative {path, relativeTo} =
    let
      fun climb (arcs, from) = relative (map (fn _ => "..") from @ arcs)
      fun strip (arc :: arcs, other :: from) =
        if arc = other then strip (arcs, from) else climb (arc :: arcs, other :: from)
        | strip (arcs as "" :: _, []) = relative ("." :: arcs)
        | strip (arcs, from) = climb (arcs, from)
    in
      if isRelative relativeTo then raise Path
      else if isRelative path then path
      else strip (if isRoot path then [] else arcsOf path, canonicalArcs relativeTo)
    end

  fun fromUnixPath (path : string) = path
  fun toUnixPath (path : string) = path
end

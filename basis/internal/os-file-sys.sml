structure WeftOSFileSys =
struct
  open WeftFileSystem

  fun mkDir path = makeDirectory (path, 511 (* rwxrwxrwx *))
  fun isDir path = isKind "S_IFDIR" (stat path)
  fun isLink path = isKind "S_IFLNK" (lstat path)
  fun modTime path = #modified (stat path)
  fun fileSize path = #size (stat path)
  fun setTime (path, time) = setTimes (path, Option.map (fn time => {actime = time, modtime = time}) time)

  fun fullPath path =
    WeftReply.string ((_import "weft_sys_realpath" : string -> int64;) (cString (if path = "" then "." else path)))

  fun realPath path =
    if WeftOSPath.isAbsolute path then fullPath path
    else WeftOSPath.mkRelative {path = fullPath path, relativeTo = fullPath "."}

  fun tmpName () =
    let
      val (name, fd) = createUnique {prefix = WeftOSPath.concat (fullPath (temporaryDirectory ()), "file"), suffix = ""}
    in
      WeftOut.closeDescriptor fd; name
    end

  datatype file_id = FileId of int64 * int64

  fun fileId path = let val {device, inode, ...} = stat path in FileId (device, inode) end
  fun hash (FileId (device, inode)) = WeftFileSystem.hash device + WeftFileSystem.hash inode * 0w31

  fun compare (FileId a, FileId b) =
    case WeftIndex.compareIndices (#1 a, #1 b) of
      EQUAL => WeftIndex.compareIndices (#2 a, #2 b)
    | order => order
end

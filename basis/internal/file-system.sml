(* What OS.FileSys and Posix.FileSys share. *)
structure WeftFileSystem =
struct
  val require = WeftError.require
  val cString = WeftFile.cString

  fun andb (a, b) = (_prim "andb" : int64 * int64 -> int64;) (a, b)
  fun orb (a, b) = (_prim "orb" : int64 * int64 -> int64;) (a, b)

  (* Well spread in its low bits. *)
  fun hash (n : int64) =
    (_prim "convert" : word64 -> word;)
      ((_prim "shr" : word64 * word64 -> word64;) (WeftRaw.toWord n * 0wx9E3779B97F4A7C15, 0w32))

  (* The C stream, or zero once it is closed. *)
  datatype dirstream = Directory of int64 ref * WeftLock.t

  fun openDir path =
    Directory (ref (WeftError.check ((_import "weft_sys_opendir" : string -> int64;) (cString path))), WeftLock.new ())

  fun whileOpen (Directory (stream, lock)) action =
    WeftLock.holding lock (fn () => if !stream = 0 then WeftError.failWith "EBADF" else action (!stream))

  fun readDir directory =
    case whileOpen directory (fn stream =>
      WeftReply.optional ((_import "weft_sys_readdir" : int64 -> int64;) stream)) of
      SOME "." => readDir directory
    | SOME ".." => readDir directory
    | entry => entry

  fun rewindDir directory = whileOpen directory (fn stream => (_import "rewinddir" : int64 -> unit;) stream)

  fun closeDir (Directory (stream, lock)) =
    case WeftLock.holding lock (fn () => !stream before stream := 0) of
      0 => ()
    | stream => require ((_import "weft_sys_closedir" : int64 -> int64;) stream)

  fun chDir path = require ((_import "weft_sys_chdir" : string -> int64;) (cString path))
  fun getDir () = WeftReply.string ((_import "weft_sys_getcwd" : unit -> int64;) ())
  fun makeDirectory (path, mode) = require ((_import "weft_sys_mkdir" : string * int64 -> int64;) (cString path, mode))
  fun rmDir path = require ((_import "weft_sys_rmdir" : string -> int64;) (cString path))
  fun remove path = require ((_import "weft_sys_unlink" : string -> int64;) (cString path))
  fun rename {old, new} = require ((_import "weft_sys_rename" : string * string -> int64;) (cString old, cString new))
  fun readLink path = WeftReply.string ((_import "weft_sys_readlink" : string -> int64;) (cString path))

  fun setTimes (path, NONE) = require ((_import "weft_sys_touch" : string -> int64;) (cString path))
    | setTimes (path, SOME {actime, modtime}) =
        let
          fun parts time = WeftTime.toParts time handle Overflow => WeftError.failWith "EINVAL"
          val ((accessed, accessedPart), (modified, modifiedPart)) = (parts actime, parts modtime)
        in
          require ((_import "weft_sys_set_times" : string * int64 * int64 * int64 * int64 -> int64;)
                     (cString path, accessed, accessedPart, modified, modifiedPart))
        end

  datatype access_mode = A_READ | A_WRITE | A_EXEC

  fun access (path, modes) =
    let
      fun add (mode, all) =
        orb (all, WeftC.constant (case mode of A_READ => "R_OK" | A_WRITE => "W_OK" | A_EXEC => "X_OK"))
      val result = (_import "weft_sys_access" : string * int64 -> int64;) (cString path, foldl add 0 modes)
      val refusals = ["ENOENT", "EACCES", "ENOTDIR", "ELOOP", "ENAMETOOLONG", "EROFS", "EPERM", "ETXTBSY"]
    in
      result = 0 orelse not (List.exists (fn name => WeftC.constant name = ~ result) refusals)
        andalso (require result; false)
    end

  type status =
    { mode : int64, device : int64, inode : int64, links : int64, user : int64, group : int64, size : int64
    , accessed : WeftTime.time, modified : WeftTime.time, changed : WeftTime.time }

  fun status query : status =
    let
      val fields : int64 array = WeftArray.alloc 13
      val () = require (query fields)
      fun field i = WeftArray.sub (fields, i)
      fun time i = WeftTime.fromParts (field i, field (i + 1))
    in
      { mode = field 0, device = field 1, inode = field 2, links = field 3, user = field 4, group = field 5
      , size = field 6, accessed = time 7, modified = time 9, changed = time 11 }
    end

  fun statusByName followLinks path =
    status (fn fields => (_import "weft_sys_stat" : string * bool * int64 array -> int64;)
      (cString path, followLinks, fields))

  fun stat path = statusByName true path
  fun lstat path = statusByName false path
  fun fstat fd = status (fn fields => (_import "weft_sys_fstat" : int64 * int64 array -> int64;) (fd, fields))
  fun isKind kind (status : status) = andb (#mode status, WeftC.constant "S_IFMT") = WeftC.constant kind

  fun temporaryDirectory () =
    case WeftOSProcess.getEnv "TMPDIR" of
      SOME directory => if directory = "" then "/tmp" else directory
    | NONE => "/tmp"

  (* Creates a new file that only this user can read, and gives its name and descriptor. *)
  fun createUnique {prefix, suffix} =
    WeftFile.withCString (prefix ^ "XXXXXX" ^ suffix) (fn name =>
      let
        val fd =
          WeftError.check ((_import "weft_sys_mkstemps" : word64 * int64 -> int64;) (name, WeftVector.length suffix))
      in (WeftC.loadString name, fd) end)
end

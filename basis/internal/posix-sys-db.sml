structure WeftPosixSysDB =
struct
  open WeftPosixTypes

  structure Passwd =
  struct
    type passwd = {name : string, uid : uid, gid : gid, home : string, shell : string}
    fun name (entry : passwd) = #name entry
    fun uid (entry : passwd) = #uid entry
    fun gid (entry : passwd) = #gid entry
    fun home (entry : passwd) = #home entry
    fun shell (entry : passwd) = #shell entry
  end

  structure Group =
  struct
    type group = {name : string, gid : gid, members : string list}
    fun name (entry : group) = #name entry
    fun gid (entry : group) = #gid entry
    fun members (entry : group) = #members entry
  end

  fun user [uid, gid, name, home, shell] : Passwd.passwd =
        {name = name, uid = Uid (WeftReply.number uid), gid = Gid (WeftReply.number gid), home = home, shell = shell}
    | user _ = WeftError.failWith "ENOENT"

  fun group (gid :: name :: members) : Group.group = {name = name, gid = Gid (WeftReply.number gid), members = members}
    | group _ = WeftError.failWith "ENOENT"

  fun getpwuid (Uid id) =
    user (WeftReply.await (fn () => (_import "weft_sys_user_by_id" blocking : int64 -> int64;) id))
  fun getgrgid (Gid id) =
    group (WeftReply.await (fn () => (_import "weft_sys_group_by_id" blocking : int64 -> int64;) id))
  fun getpwnam name = user (WeftReply.byName name (_import "weft_sys_user_by_name" blocking : word64 -> int64;))
  fun getgrnam name = group (WeftReply.byName name (_import "weft_sys_group_by_name" blocking : word64 -> int64;))
end

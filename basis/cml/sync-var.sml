signature SYNC_VAR =
sig
  exception Put

  type 'a ivar
  val iVar : unit -> 'a ivar
  val iPut : 'a ivar * 'a -> unit
  val iGet : 'a ivar -> 'a
  val iGetEvt : 'a ivar -> 'a CML.event
  val iGetPoll : 'a ivar -> 'a option
  val sameIVar : 'a ivar * 'a ivar -> bool

  type 'a mvar
  val mVar : unit -> 'a mvar
  val mVarInit : 'a -> 'a mvar
  val mPut : 'a mvar * 'a -> unit
  val mTake : 'a mvar -> 'a
  val mTakeEvt : 'a mvar -> 'a CML.event
  val mTakePoll : 'a mvar -> 'a option
  val mGet : 'a mvar -> 'a
  val mGetEvt : 'a mvar -> 'a CML.event
  val mGetPoll : 'a mvar -> 'a option
  val mSwap : 'a mvar * 'a -> 'a
  val mSwapEvt : 'a mvar * 'a -> 'a CML.event
  val sameMVar : 'a mvar * 'a mvar -> bool
end

structure SyncVar :> SYNC_VAR =
struct
  exception Put

  type 'a mvar = 'a WeftCell.t
  fun mVar () = WeftCell.new NONE
  fun mVarInit x = WeftCell.new (SOME x)
  fun mPut (cell, x) = if WeftCell.write (cell, fn NONE => SOME x | SOME _ => NONE) then () else raise Put
  fun mTake cell = WeftCell.read (cell, fn _ => NONE)
  fun mTakeEvt cell = WeftCell.event (cell, fn _ => NONE)
  fun mTakePoll cell = WeftCell.poll (cell, fn _ => NONE)
  fun mGet cell = WeftCell.read (cell, SOME)
  fun mGetEvt cell = WeftCell.event (cell, SOME)
  fun mGetPoll cell = WeftCell.poll (cell, SOME)
  fun mSwap (cell, x) = WeftCell.read (cell, fn _ => SOME x)
  fun mSwapEvt (cell, x) = WeftCell.event (cell, fn _ => SOME x)
  val sameMVar = WeftCell.same

  type 'a ivar = 'a mvar
  val iVar = mVar
  val iPut = mPut
  val iGet = mGet
  val iGetEvt = mGetEvt
  val iGetPoll = mGetPoll
  val sameIVar = sameMVar
end

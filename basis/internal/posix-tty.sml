structure WeftPosixTTY =
struct
  open WeftPosixTypes

  structure V =
  struct
    fun named name = WeftIndex.toInt (constant name)
    val eof = named "VEOF"
    val eol = named "VEOL"
    val erase = named "VERASE"
    val intr = named "VINTR"
    val kill = named "VKILL"
    val min = named "VMIN"
    val quit = named "VQUIT"
    val susp = named "VSUSP"
    val time = named "VTIME"
    val start = named "VSTART"
    val stop = named "VSTOP"
    val nccs = named "NCCS"

    type cc = string
    fun update (old, changes) = foldl (fn ((i, c), cc) => CharVector.update (cc, i, c)) old changes
    fun cc changes = update (CharVector.tabulate (nccs, fn _ => #"\000"), changes)
    val sub = String.sub
  end

  structure I =
  struct
    structure Flags = WeftBitFlags
      (val names = ["BRKINT", "ICRNL", "IGNBRK", "IGNCR", "IGNPAR", "INLCR", "INPCK", "ISTRIP", "IXOFF", "IXON",
        "PARMRK"])
    open Flags
    val brkint = named "BRKINT"
    val icrnl = named "ICRNL"
    val ignbrk = named "IGNBRK"
    val igncr = named "IGNCR"
    val ignpar = named "IGNPAR"
    val inlcr = named "INLCR"
    val inpck = named "INPCK"
    val istrip = named "ISTRIP"
    val ixoff = named "IXOFF"
    val ixon = named "IXON"
    val parmrk = named "PARMRK"
  end

  structure O =
  struct
    structure Flags = WeftBitFlags (val names = ["OPOST"])
    open Flags
    val opost = named "OPOST"
  end

  structure C =
  struct
    structure Flags = WeftBitFlags
      (val names = ["CLOCAL", "CREAD", "CS5", "CS6", "CS7", "CS8", "CSIZE", "CSTOPB", "HUPCL", "PARENB", "PARODD"])
    open Flags
    val clocal = named "CLOCAL"
    val cread = named "CREAD"
    val cs5 = named "CS5"
    val cs6 = named "CS6"
    val cs7 = named "CS7"
    val cs8 = named "CS8"
    val csize = named "CSIZE"
    val cstopb = named "CSTOPB"
    val hupcl = named "HUPCL"
    val parenb = named "PARENB"
    val parodd = named "PARODD"
  end

  structure L =
  struct
    structure Flags = WeftBitFlags
      (val names = ["ECHO", "ECHOE", "ECHOK", "ECHONL", "ICANON", "IEXTEN", "ISIG", "NOFLSH", "TOSTOP"])
    open Flags
    val echo = named "ECHO"
    val echoe = named "ECHOE"
    val echok = named "ECHOK"
    val echonl = named "ECHONL"
    val icanon = named "ICANON"
    val iexten = named "IEXTEN"
    val isig = named "ISIG"
    val noflsh = named "NOFLSH"
    val tostop = named "TOSTOP"
  end

  datatype speed = Speed of int64
  fun compareSpeed (Speed a, Speed b) = WeftIndex.compareIndices (a, b)
  fun speedToWord (Speed n) = WeftRaw.toWord n
  fun wordToSpeed word = Speed (WeftRaw.fromWord word)
  fun named name = Speed (constant name)
  val b0 = named "B0"
  val b50 = named "B50"
  val b75 = named "B75"
  val b110 = named "B110"
  val b134 = named "B134"
  val b150 = named "B150"
  val b200 = named "B200"
  val b300 = named "B300"
  val b600 = named "B600"
  val b1200 = named "B1200"
  val b1800 = named "B1800"
  val b2400 = named "B2400"
  val b4800 = named "B4800"
  val b9600 = named "B9600"
  val b19200 = named "B19200"
  val b38400 = named "B38400"

  type termios =
    {iflag : I.flags, oflag : O.flags, cflag : C.flags, lflag : L.flags, cc : V.cc, ispeed : speed, ospeed : speed}

  fun termios (settings : termios) = settings
  val fieldsOf = termios
  fun getiflag (settings : termios) = #iflag settings
  fun getoflag (settings : termios) = #oflag settings
  fun getcflag (settings : termios) = #cflag settings
  fun getlflag (settings : termios) = #lflag settings
  fun getcc (settings : termios) = #cc settings

  structure CF =
  struct
    fun getispeed (settings : termios) = #ispeed settings
    fun getospeed (settings : termios) = #ospeed settings

    fun withSpeeds ({iflag, oflag, cflag, lflag, cc, ...} : termios, ispeed, ospeed) : termios =
      {iflag = iflag, oflag = oflag, cflag = cflag, lflag = lflag, cc = cc, ispeed = ispeed, ospeed = ospeed}

    fun setispeed (settings, speed) = withSpeeds (settings, speed, getospeed settings)
    fun setospeed (settings, speed) = withSpeeds (settings, getispeed settings, speed)
  end

  structure TC =
  struct
    datatype set_action = When of string
    datatype flow_action = Flow of string
    datatype queue_sel = Queue of string
    val sanow = When "TCSANOW"
    val sadrain = When "TCSADRAIN"
    val saflush = When "TCSAFLUSH"
    val ooff = Flow "TCOOFF"
    val oon = Flow "TCOON"
    val ioff = Flow "TCIOFF"
    val ion = Flow "TCION"
    val iflush = Queue "TCIFLUSH"
    val oflush = Queue "TCOFLUSH"
    val ioflush = Queue "TCIOFLUSH"

    (* Flags that POSIX does not name are kept, so that setattr restores them. *)
    fun getattr (Fd fd) : termios =
      let
        val fields = WeftReply.strings ((_import "weft_sys_tcgetattr" : int64 -> int64;) fd)
        fun number i = WeftReply.number (List.nth (fields, i))
      in
        { cc = hd fields, iflag = I.Flags (number 1), oflag = O.Flags (number 2), cflag = C.Flags (number 3)
        , lflag = L.Flags (number 4), ispeed = Speed (number 5), ospeed = Speed (number 6) }
      end

    fun await call = require (WeftC.wait call)

    fun setattr (Fd fd, When when,
      {iflag, oflag, cflag, lflag, cc, ispeed = Speed input, ospeed = Speed output} : termios) =
      WeftC.withBytes cc (fn (characters, _) => WeftC.withMemory 48 (fn numbers =>
        ( WeftC.storeNumbers (numbers, [I.bits iflag, O.bits oflag, C.bits cflag, L.bits lflag, input, output])
        ; await (fn () => (_import "weft_sys_tcsetattr" blocking : int64 * int64 * word64 * word64 -> int64;)
                            (fd, constant when, characters, numbers)) )))

    fun sendbreak (Fd fd, duration) =
      await (fn () => (_import "weft_sys_tcsendbreak" blocking : int64 * int64 -> int64;)
        (fd, WeftIndex.fromInt duration))

    fun drain (Fd fd) = await (fn () => (_import "weft_sys_tcdrain" blocking : int64 -> int64;) fd)
    fun flush (Fd fd, Queue queue) =
      require ((_import "weft_sys_tcflush" : int64 * int64 -> int64;) (fd, constant queue))
    fun flow (Fd fd, Flow action) =
      require ((_import "weft_sys_tcflow" : int64 * int64 -> int64;) (fd, constant action))
    fun getpgrp (Fd fd) = Pid (check ((_import "weft_sys_tcgetpgrp" : int64 -> int64;) fd))
    fun setpgrp (Fd fd, Pid group) = require ((_import "weft_sys_tcsetpgrp" : int64 * int64 -> int64;) (fd, group))
  end
end

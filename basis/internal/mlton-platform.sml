functor WeftMLtonNames (eqtype t val names : (t * string) list) =
struct
  fun lower name = String.map Char.toLower name
  fun toString wanted = #2 (valOf (List.find (fn (value, _) => value = wanted) names))
  fun fromString wanted = Option.map #1 (List.find (fn (_, name) => lower name = lower wanted) names)
end

structure WeftMLtonPlatform =
struct
  structure Arch =
  struct
    datatype t = Alpha | AMD64 | ARM | ARM64 | HPPA | IA64 | LoongArch64 | m68k | MIPS | PowerPC | PowerPC64 | RISCV
      | S390 | Sparc | Wasm32 | X86
    val host = if WeftC.constant "IS_AARCH64" = 1 then ARM64 else AMD64

    structure Names = WeftMLtonNames
      (type t = t
       val names =
         [(Alpha, "Alpha"), (AMD64, "AMD64"), (ARM, "ARM"), (ARM64, "ARM64"), (HPPA, "HPPA"), (IA64, "IA64"),
          (LoongArch64, "LoongArch64"), (m68k, "m68k"), (MIPS, "MIPS"), (PowerPC, "PowerPC"),
          (PowerPC64, "PowerPC64"), (RISCV, "RISCV"), (S390, "S390"), (Sparc, "Sparc"), (Wasm32, "Wasm32"),
          (X86, "X86")])

    val fromString = Names.fromString
    val toString = Names.toString
  end

  structure Format =
  struct
    datatype t = Archive | Executable | LibArchive | Library
    val host = Executable

    structure Names = WeftMLtonNames
      (type t = t
       val names =
         [(Archive, "Archive"), (Executable, "Executable"), (LibArchive, "LibArchive"), (Library, "Library")])

    val fromString = Names.fromString
    val toString = Names.toString
  end

  structure OS =
  struct
    datatype t = AIX | Cygwin | Darwin | FreeBSD | Hurd | HPUX | Linux | MinGW | NetBSD | OpenBSD | Solaris | WASI
    val host = Linux

    structure Names = WeftMLtonNames
      (type t = t
       val names =
         [(AIX, "AIX"), (Cygwin, "Cygwin"), (Darwin, "Darwin"), (FreeBSD, "FreeBSD"), (Hurd, "Hurd"),
          (HPUX, "HPUX"), (Linux, "Linux"), (MinGW, "MinGW"), (NetBSD, "NetBSD"), (OpenBSD, "OpenBSD"),
          (Solaris, "Solaris"), (WASI, "WASI")])

    val fromString = Names.fromString
    val toString = Names.toString
  end
end

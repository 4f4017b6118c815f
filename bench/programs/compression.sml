(* Compresses generated text with LZ77 and Huffman codes, expands it again, and checks its CRC. *)
val rounds = 8

exception Corrupt of string

structure Buffer =
struct
  type t = {bytes : Word8Array.array ref, size : int ref}

  fun new () : t = {bytes = ref (Word8Array.array (64, 0w0)), size = ref 0}

  fun push ({bytes, size} : t) byte =
    ( if !size < Word8Array.length (!bytes) then ()
      else
        let val larger = Word8Array.array (2 * !size, 0w0)
        in Word8Array.copy {src = !bytes, dst = larger, di = 0}; bytes := larger end
    ; Word8Array.update (!bytes, !size, byte)
    ; size := !size + 1 )

  fun back ({bytes, size} : t, distance) = Word8Array.sub (!bytes, !size - distance)
  fun contents ({bytes, size} : t) = Word8ArraySlice.vector (Word8ArraySlice.slice (!bytes, 0, SOME (!size)))
end

structure Bits =
struct
  fun writer () =
    let
      val (buffer, pending, count) = (Buffer.new (), ref 0w0, ref 0w0)
      fun drain () =
        if !count < 0w8 then ()
        else
          ( count := !count - 0w8
          ; Buffer.push buffer (Word8.fromInt (Word.toInt (Word.andb (Word.>> (!pending, !count), 0wxFF))))
          ; drain () )
      fun write (value, width) =
        ( pending := Word.orb (Word.<< (!pending, Word.fromInt width), Word.fromInt value)
        ; count := !count + Word.fromInt width
        ; drain () )
    in
      {write = write, finish = fn () => (write (0, 7); Buffer.contents buffer)}
    end

  fun reader bytes =
    let
      val position = ref 0
      fun bit () =
        let val byte = Word8Vector.sub (bytes, !position div 8) handle Subscript => raise Corrupt "truncated"
        in Word8.toInt (Word8.andb (Word8.>> (byte, Word.fromInt (7 - !position mod 8)), 0w1))
           before position := !position + 1
        end
      fun read (0, value) = value
        | read (width, value) = read (width - 1, 2 * value + bit ())
    in
      fn width => read (width, 0)
    end
end

structure Huffman =
struct
  datatype tree = Symbol of int | Fork of tree * tree

  fun insert (item, []) = [item]
    | insert (item as (weight : int, _), all as (first :: rest)) =
        if weight <= #1 first then item :: all else first :: insert (item, rest)

  fun build counts =
    let
      fun combine [(_, tree)] = tree
        | combine ((v, a) :: (w, b) :: rest) = combine (insert ((v + w, Fork (a, b)), rest))
        | combine [] = raise Empty
    in
      combine (Array.foldli (fn (_, 0, all) => all | (s, n, all) => insert ((n, Symbol s), all)) [] counts)
    end

  fun codes (tree, symbols) =
    let
      val table = Array.array (symbols, (0, 0))
      fun walk (Symbol s, code, width) = Array.update (table, s, (code, width))
        | walk (Fork (a, b), code, width) = (walk (a, 2 * code, width + 1); walk (b, 2 * code + 1, width + 1))
    in
      walk (tree, 0, 0);
      table
    end

  fun save write (Symbol s) = (write (1, 1); write (s, 9))
    | save write (Fork (a, b)) = (write (0, 1); save write a; save write b)

  fun load read = if read 1 = 1 then Symbol (read 9) else Fork (load read, load read)

  fun decode _ (Symbol s) = s
    | decode read (Fork (a, b)) = decode read (if read 1 = 0 then a else b)
end

structure Lz77 =
struct
  datatype token = Literal of Word8.word | Copy of {distance : int, length : int} | End

  val (window, shortest, longest, patience) = (32768, 3, 130, 24)

  fun tokens input =
    let
      val size = Word8Vector.length input
      fun at i = Word8Vector.sub (input, i)
      val (heads, chain) = (Array.array (8192, ~1), Array.array (window, ~1))
      fun hash i = (Word8.toInt (at i) * 1089 + Word8.toInt (at (i + 1)) * 33 + Word8.toInt (at (i + 2))) mod 8192
      fun remember (i, stop) =
        if i = stop orelse i + shortest > size then ()
        else
          ( Array.update (chain, i mod window, Array.sub (heads, hash i))
          ; Array.update (heads, hash i, i)
          ; remember (i + 1, stop) )
      fun common (i, j, n) = if n < longest andalso i + n < size andalso at (i + n) = at (j + n) then common (i, j, n + 1) else n
      fun search (i, candidate, tries, best) =
        if candidate < 0 orelse i - candidate >= window orelse tries = 0 then best
        else
          let val found = {distance = i - candidate, length = common (i, candidate, 0)}
          in
            search (i, Array.sub (chain, candidate mod window), tries - 1, if #length found > #length best then found else best)
          end
      fun scan (i, out) =
        if i = size then rev (End :: out)
        else
          let
            val first = if i + shortest > size then ~1 else Array.sub (heads, hash i)
            val best = search (i, first, patience, {distance = 0, length = 0})
            val (token, step) = if #length best >= shortest then (Copy best, #length best) else (Literal (at i), 1)
          in
            remember (i, i + step);
            scan (i + step, token :: out)
          end
    in
      scan (0, [])
    end

  val symbols = 257 + longest
  fun symbol (Literal byte) = Word8.toInt byte
    | symbol End = 256
    | symbol (Copy {length, ...}) = 256 + length
end

fun compress input =
  let
    val tokens = Lz77.tokens input
    val counts = Array.array (Lz77.symbols, 0)
    val () = app ((fn s => Array.update (counts, s, Array.sub (counts, s) + 1)) o Lz77.symbol) tokens
    val tree = Huffman.build counts
    val codes = Huffman.codes (tree, Lz77.symbols)
    val {write, finish} = Bits.writer ()
    fun emit token =
      ( write (Array.sub (codes, Lz77.symbol token))
      ; case token of Lz77.Copy {distance, ...} => write (distance, 15) | _ => () )
  in
    Huffman.save write tree;
    app emit tokens;
    finish ()
  end

fun expand packed =
  let
    val (read, out) = (Bits.reader packed, Buffer.new ())
    val tree = Huffman.load read
    fun copy (_, 0) = ()
      | copy (distance, n) = (Buffer.push out (Buffer.back (out, distance)); copy (distance, n - 1))
    fun loop 256 = Buffer.contents out
      | loop s =
          (if s < 256 then Buffer.push out (Word8.fromInt s) else copy (read 15, s - 256); loop (Huffman.decode read tree))
  in
    loop (Huffman.decode read tree)
  end

val crc =
  let
    fun divide (0, w) = w
      | divide (n, w) =
          divide (n - 1, Word32.xorb (Word32.>> (w, 0w1), if Word32.andb (w, 0w1) = 0w1 then 0wxEDB88320 else 0w0))
    val table = Vector.tabulate (256, fn i => divide (8, Word32.fromInt i))
    fun step (byte, w) =
      let val low = Word32.andb (Word32.xorb (w, Word32.fromInt (Word8.toInt byte)), 0wxFF)
      in Word32.xorb (Vector.sub (table, Word32.toInt low), Word32.>> (w, 0w8)) end
  in
    Word32.notb o Word8Vector.foldl step 0wxFFFFFFFF
  end

fun sample seed =
  let
    val state = ref (Word32.fromInt seed)
    fun below n = (state := !state * 0w134775813 + 0w1; Word32.toInt (Word32.>> (!state, 0w12)) mod n)
    fun letter _ = String.sub ("etaoinshrdlucmfwypvbgkqjxz", below (1 + below 26))
    val words = Vector.tabulate (3000, fn _ => CharVector.tabulate (2 + below 8, letter))
    fun word _ = Vector.sub (words, below (1 + below (1 + below 3000)))
    fun line _ = String.concatWith " " (List.tabulate (4 + below 9, word)) ^ ".\n"
  in
    Byte.stringToBytes (concat (List.tabulate (20000, line)))
  end

fun roundTrip seed =
  let
    val input = sample seed
    val packed = compress input
    val sizes = map (Int.toString o Word8Vector.length) [input, packed]
  in
    if crc (expand packed) = crc input then print (String.concatWith " " (Word32.toString (crc packed) :: sizes) ^ "\n")
    else raise Corrupt "checksum"
  end

val () = app roundTrip (List.tabulate (rounds, fn seed => seed))

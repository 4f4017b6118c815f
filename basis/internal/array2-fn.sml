(* Two-dimensional arrays, in row-major order. The element type is a parameter so that an array of
   reals, which does not mention `real` in its own type, admits equality. *)
functor WeftArray2Fn (type 'a elem) =
struct
  datatype traversal = datatype WeftTraversal.traversal
  datatype 'a grid = Grid of {cells : 'a elem array, rows : int64, cols : int64}

  local
    open WeftIndex
    structure A = WeftArray

    fun area (rows, cols) =
      if (_prim "mulOverflows" : index * index -> bool;) (checkLength rows, checkLength cols) then
        raise Size
      else checkLength (rows * cols)

    (* Folds over the positions of a block, which is (top, left, height, width). *)
    fun positions order f init (top, left, height, width) =
      let
        val byRow = order = RowMajor
        val (lines, steps) = if byRow then (height, width) else (width, height)
        fun line (i, acc) =
          let
            fun visit (j, acc) =
              f (top + (if byRow then i else j), left + (if byRow then j else i), acc)
            fun step (j, acc) = if j < steps then step (j + 1, visit (j, acc)) else acc
          in
            if i < lines then line (i + 1, step (0, acc)) else acc
          end
      in
        if steps = 0 then init else line (0, init)
      end

    fun whole (Grid {rows, cols, ...}) = (0 : index, 0 : index, rows, cols)

    fun block {base = Grid {rows, cols, ...}, row, col, nrows, ncols} =
      let
        val (top, height) = range (rows, row, nrows)
        val (left, width) = range (cols, col, ncols)
      in
        (top, left, height, width)
      end

    fun foldBlock order f init (Grid {cells, cols, ...}, block) =
      positions order (fn (i, j, acc) => f (i, j, A.sub (cells, i * cols + j), acc)) init block

    fun modifyBlock order f (grid as Grid {cells, cols, ...}, block) =
      foldBlock order (fn (i, j, x, ()) => A.update (cells, i * cols + j, f (i, j, x))) ()
        (grid, block)

    fun offset (Grid {rows, cols, ...}, i, j) =
      let val (i, j) = (fromInt i, fromInt j)
      in if below (i, rows) andalso below (j, cols) then i * cols + j else raise Subscript end
  in
    fun array (rows, cols, x) =
      let val (rows, cols) = (fromInt rows, fromInt cols)
      in Grid {cells = A.filled (area (rows, cols), x), rows = rows, cols = cols} end

    fun fromList lists =
      let val cols = case lists of [] => 0 | first :: _ => listLength first
      in
        if List.all (fn list => listLength list = cols) lists then
          Grid {cells = A.fromList (List.concat lists), rows = listLength lists, cols = cols}
        else raise Size
      end

    fun tabulate order (rows, cols, f) =
      let
        val (rows, cols) = (fromInt rows, fromInt cols)
        val count = area (rows, cols)
        fun fill item =
          let val cells = A.alloc count
          in
            positions order (fn (i, j, k) => (A.update (cells, i * cols + j, item (i, j, k)); k + 1)) 0 (0, 0, rows, cols);
            Grid {cells = cells, rows = rows, cols = cols}
          end
        fun visit k =
          if order = RowMajor then f (toInt (k div cols), toInt (k mod cols)) else f (toInt (k mod rows), toInt (k div rows))
      in
        (* Each return gives an array of its own. *)
        if WeftVector.mayResume () then
          let val items = WeftVector.tabulate (count, visit) in fill (fn (_, _, k) => WeftVector.sub (items, k)) end
        else fill (fn (i, j, _) => f (toInt i, toInt j))
      end

    fun sub (grid as Grid {cells, ...}, i, j) = A.sub (cells, offset (grid, i, j))
    fun update (grid as Grid {cells, ...}, i, j, x) = A.update (cells, offset (grid, i, j), x)

    fun nRows (Grid {rows, ...}) = toInt rows
    fun nCols (Grid {cols, ...}) = toInt cols
    fun dimensions grid = (nRows grid, nCols grid)

    fun row (Grid {cells, rows, cols}, i) =
      if below (fromInt i, rows) then A.toVector (cells, fromInt i * cols, cols)
      else raise Subscript

    fun column (Grid {cells, rows, cols}, j) =
      if below (fromInt j, cols) then
        WeftVector.tabulate (rows, fn i => A.sub (cells, i * cols + fromInt j))
      else raise Subscript

    fun copy {src, dst = Grid to, dst_row, dst_col} =
      let
        val (top, left, height, width) = block src
        val Grid from = #base src
        val (toTop, toLeft) = (fromInt dst_row, fromInt dst_col)
        (* Rows that move down go last row first, in case the two regions overlap. *)
        fun loop k =
          if k < height then
            let val i = if toTop > top then height - 1 - k else k
            in
              A.copy
                (#cells to, (toTop + i) * #cols to + toLeft,
                 #cells from, (top + i) * #cols from + left, width);
              loop (k + 1)
            end
          else ()
      in
        checkRange (#rows to, toTop, height);
        checkRange (#cols to, toLeft, width);
        if width > 0 then loop 0 else ()
      end

    fun foldi order f init region =
      let val block = block region
      in
        foldBlock order (fn (i, j, x, acc) => f (toInt i, toInt j, x, acc)) init
          (#base region, block)
      end

    fun fold order f init grid =
      foldBlock order (fn (_, _, x, acc) => f (x, acc)) init (grid, whole grid)

    fun appi order f region = foldi order (fn (i, j, x, ()) => f (i, j, x)) () region
    fun app order f grid = fold order (fn (x, ()) => f x) () grid

    fun modifyi order f region =
      let val block = block region
      in modifyBlock order (fn (i, j, x) => f (toInt i, toInt j, x)) (#base region, block) end

    fun modify order f grid = modifyBlock order (fn (_, _, x) => f x) (grid, whole grid)
  end

  type 'a region = {base : 'a grid, row : int, col : int, nrows : int option, ncols : int option}
end

functor WeftMonoArray2Fn (type elem) : MONO_ARRAY2 =
struct
  structure Grid = WeftArray2Fn (type 'a elem = elem)
  open Grid

  type elem = elem
  type vector = elem vector
  type array = unit grid
  type region = unit region
end

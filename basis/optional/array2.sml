structure Array2 : ARRAY2 =
struct
  structure Grid = WeftArray2Fn (type 'a elem = 'a)
  open Grid

  type 'a array = 'a grid
end

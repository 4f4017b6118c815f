structure WeftTraversal =
struct
  datatype traversal = RowMajor | ColMajor
end

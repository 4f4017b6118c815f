structure Position = Int64

structure LargeReal = Real64

structure LargeWord = Word64

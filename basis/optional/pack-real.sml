structure PackRealBig = WeftPackReals.PackRealBig
structure PackRealLittle = WeftPackReals.PackRealLittle
structure PackReal32Big = WeftPackReals.PackReal32Big
structure PackReal32Little = WeftPackReals.PackReal32Little
structure PackReal64Big = WeftPackReals.PackReal64Big
structure PackReal64Little = WeftPackReals.PackReal64Little

structure PackLargeRealBig = PackReal64Big
structure PackLargeRealLittle = PackReal64Little

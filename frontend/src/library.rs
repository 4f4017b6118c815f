//! The libraries that weft ships.

/// What one `.mlb` path under `$(SML_LIB)` binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LibraryName {
    /// `basis.mlb`
    Basis,
    /// The top-level values and types of `basis.mlb`, without its modules.
    Pervasive,
    Mlton,
    Unsafe,
    SmlNj,
    Parallel,
    Weft,
    /// `basis/build/sources.mlb`
    Build,
    /// What a lone source file sees.
    Script,
    /// What the libraries' own files see.
    Internal,
}

impl LibraryName {
    /// Whether the library also binds the built-in types, values and fixities.
    pub fn has_builtins(self) -> bool {
        use LibraryName::*;
        matches!(self, Basis | Pervasive | Build | Script | Internal)
    }
}

//! What a program defines for C.

#[derive(Clone, Debug, Default)]
pub struct Interface {
    /// Its top level returns to C, rather than end the process.
    pub is_library: bool,
    /// A call from C names a function by its index here.
    pub definitions: Vec<Definition>,
}

/// An `_export`, or a `_symbol` with `alloc`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    /// A C identifier.
    pub name: String,
    /// Only C code that is linked with the program sees it.
    pub is_private: bool,
    pub kind: Defined,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Defined {
    Function { params: Vec<CType>, result: Option<CType> },
    Variable(CType),
}

/// The numbers are widths in bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CType {
    Bool,
    Int(usize),
    Word(usize),
    Char(usize),
    Real(usize),
    Pointer,
    /// The contents of an array, a vector or a `ref`.
    Object,
}

impl Interface {
    pub fn is_called_from_c(&self) -> bool {
        let is_function = |found: &Definition| matches!(found.kind, Defined::Function { .. });
        self.is_library || self.definitions.iter().any(is_function)
    }
}

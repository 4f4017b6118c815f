//! What the command line tells the front end.

use std::path::PathBuf;

use crate::NamePattern;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub default_int: DefaultInt,
    pub default_word: DefaultWord,
    pub default_real: DefaultReal,
    /// Rejects a program that has warnings.
    pub deny_warnings: bool,
    /// Renders each diagnostic as a line of JSON.
    pub json_diagnostics: bool,
    /// The functions whose calls the program logs.
    pub trace_calls: Option<NamePattern>,
    /// Names and values. The last definition of a name wins.
    pub path_vars: Vec<(String, String)>,
    /// Searched for paths under `$(SML_LIB)` that weft does not ship, before the folders in
    /// `WEFT_LIB_DIR` and those of an installed MLton.
    pub lib_dirs: Vec<PathBuf>,
    /// The annotations that every file starts with, such as `warnUnused true`.
    pub default_anns: Vec<String>,
    /// The names and values given to MLton's `-const`.
    pub consts: Vec<(String, String)>,
    /// The result is a library for C, not an executable.
    pub is_library: bool,
}

macro_rules! default_types {
    ($($field:ident: $type:ident { $($(#[$default:meta])? $variant:ident = $name:literal),* })*) => {
        $(
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
            pub enum $type { $($(#[$default])? $variant),* }

            impl $type {
                /// As `--default-type` spells it.
                pub fn name(self) -> &'static str {
                    match self { $(Self::$variant => $name),* }
                }
            }
        )*

        impl Options {
            /// What [`Self::set_default_type`] accepts.
            pub const DEFAULT_TYPES: &[&str] = &[$($($name),*),*];

            /// Makes the type called `name` the default of its class. Says whether there is one.
            #[must_use]
            pub fn set_default_type(&mut self, name: &str) -> bool {
                match name {
                    $($($name => self.$field = $type::$variant,)*)*
                    _ => return false,
                }
                true
            }
        }
    };
}

default_types! {
    default_int: DefaultInt { Int32 = "int32", #[default] Int64 = "int64", IntInf = "intinf" }
    default_word: DefaultWord { Word32 = "word32", #[default] Word64 = "word64" }
    default_real: DefaultReal { Real32 = "real32", #[default] Real64 = "real64" }
}

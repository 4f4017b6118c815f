//! ML Basis files, loaded into a plan that the elaborator walks.

mod load;
mod paths;
#[cfg(test)]
mod tests;
mod words;

use std::fmt;

use cranelift_entity::{PrimaryMap, entity_impl};

pub(crate) use self::load::{list, load};
use crate::ast::{self, Ident, Namespace};
use crate::library::LibraryName;

/// A whole program, parsed. Paths, annotations, fixities and basis names are all resolved.
pub struct Project {
    /// Run in order, starting from the empty environment.
    pub steps: Vec<Step>,
    pub files: PrimaryMap<FileId, ast::File>,
    /// Every [`BasisId`] is below this.
    pub basis_count: usize,
}

/// The syntax trees of the source files, in order.
impl fmt::Display for Project {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.files.values().try_for_each(|file| file.fmt(f))
    }
}

/// One mention of a source file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FileId(u32);
entity_impl!(FileId, "file");

/// What a `.mlb` file or a `basis` declaration binds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct BasisId(u32);
entity_impl!(BasisId, "basis");

/// Each step adds bindings to the current environment, as a declaration does.
#[derive(Debug)]
pub enum Step {
    /// Elaborates a file. Each file is in exactly one step.
    Source(FileId),
    /// Binds the names of a library that weft ships.
    Library(LibraryName),
    Local(Vec<Step>, Vec<Step>),
    /// Runs `steps`, and keeps what they bind as `basis` instead of binding it. An `isolated`
    /// one, which is a `.mlb` file, starts from the empty environment.
    Define {
        basis: BasisId,
        isolated: bool,
        steps: Vec<Step>,
    },
    /// Binds what an earlier `Define` kept.
    Open(BasisId),
    /// `structure new = old and ...`, as pairs of new and old. All are looked up before any is bound.
    Rebind(Namespace, Vec<(Ident, Ident)>),
}

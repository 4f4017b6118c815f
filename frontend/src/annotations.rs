//! ML Basis annotations: the options that hold for one source file.

use crate::diagnostic::Severity;

/// How a questionable piece of code is reported. `None` is MLton's `ignore`.
pub type Lint = Option<Severity>;

/// Where overloading and flexible records must be resolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResolveScope {
    Dec,
    Strdec,
    Topdec,
    Program,
}

/// The lints for one of `val`, matches and handlers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MatchLints {
    pub nonexhaustive: Lint,
    /// Say nothing when only exception constructors are missing.
    pub ignore_missing_exceptions: bool,
    pub redundant: Lint,
}

/// Syntax beyond SML '97. The parser enforces these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extension {
    DoDecls,
    ExtendedNumConsts,
    ExtendedTextConsts,
    LineComments,
    OptBar,
    OptSemicolon,
    OrPats,
    PatternGuards,
    RecordPunExps,
    SigWithtype,
    VectorExps,
    VectorPats,
    Ffi,
    Overload,
    Prim,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Annotations {
    extensions: u32,
    /// `val` declarations.
    pub binds: MatchLints,
    /// `fn`, `case` and `fun`.
    pub matches: MatchLints,
    /// `handle`.
    pub handlers: MatchLints,
    pub resolve_scope: ResolveScope,
    pub sequence_non_unit: Lint,
    /// `val rec` or `fun` rebinds a constructor.
    pub valrec_constr: Lint,
    pub warn_unused: bool,
    /// What the file exports counts as used.
    pub force_used: bool,
}

impl Default for Annotations {
    fn default() -> Self {
        let warn = Some(Severity::Warning);
        let lints =
            MatchLints { nonexhaustive: warn, ignore_missing_exceptions: false, redundant: warn };
        Annotations {
            extensions: 0,
            binds: lints,
            matches: lints,
            handlers: MatchLints { nonexhaustive: None, ignore_missing_exceptions: true, ..lints },
            resolve_scope: ResolveScope::Strdec,
            sequence_non_unit: None,
            valrec_constr: warn,
            warn_unused: false,
            force_used: false,
        }
    }
}

impl Annotations {
    pub fn allows(&self, extension: Extension) -> bool {
        self.extensions & 1 << extension as u32 != 0
    }
}

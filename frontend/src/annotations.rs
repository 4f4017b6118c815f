//! ML Basis annotations: the options that hold for one source file.

use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::source::Span;

const EXTENSION_OFF: Code = Code("extension-off");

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
    /// On in `.pml` files alone.
    Parallel,
    /// The rules that Manticore's programs need relaxed, and its library.
    Manticore,
}

/// Each extension, its annotation and what a message calls it. Successor ML ends before `Ffi`.
const EXTENSIONS: [(Extension, &str, &str); 14] = [
    (Extension::DoDecls, "allowDoDecls", "`do` declarations"),
    (Extension::ExtendedNumConsts, "allowExtendedNumConsts", "underscores in numbers"),
    (Extension::LineComments, "allowLineComments", "line comments"),
    (Extension::OptBar, "allowOptBar", "leading bars"),
    (Extension::OptSemicolon, "allowOptSemicolon", "trailing semicolons"),
    (Extension::OrPats, "allowOrPats", "or-patterns"),
    (Extension::PatternGuards, "allowPatternGuards", "pattern guards"),
    (Extension::RecordPunExps, "allowRecordPunExps", "record fields without `=`"),
    (Extension::SigWithtype, "allowSigWithtype", "`withtype` specifications"),
    (Extension::VectorExps, "allowVectorExps", "vector expressions"),
    (Extension::VectorPats, "allowVectorPats", "vector patterns"),
    (Extension::Ffi, "allowFFI", "references to C"),
    (Extension::Overload, "allowOverload", "`_overload` declarations"),
    (Extension::Prim, "allowPrim", "primitives"),
];

const SUCCESSOR_ML: u32 = Extension::Ffi.bit() - 1;

impl Extension {
    const fn bit(self) -> u32 {
        1 << self as u32
    }

    pub(crate) fn how_to_allow(self) -> String {
        let annotation = EXTENSIONS[self as usize].1;
        format!("pass `--default-ann '{annotation} true'`, or use that annotation in a `.mlb` file")
    }

    /// The error for using the extension at `span` while it is off.
    pub(crate) fn refusal(self, span: Span) -> Diagnostic {
        let message = format!("{} are not part of Standard ML '97", EXTENSIONS[self as usize].2);
        let help = format!("to allow them, {}", self.how_to_allow());
        Diagnostic::error(EXTENSION_OFF, message).primary(span, "").help(help)
    }
}

/// Why an annotation had no effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BadAnnotation {
    Unknown,
    /// The annotation takes one of these.
    Argument(&'static str),
}

impl BadAnnotation {
    pub(crate) fn message(self, text: &str) -> String {
        match self {
            Self::Unknown => format!("unknown annotation `{text}`"),
            Self::Argument(expected) => format!("the annotation `{text}` takes {expected}"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Annotations {
    extensions: u32,
    /// The extensions that an annotation turned off, which stay off in a `.pml` file.
    refused: u32,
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
            extensions: Extension::Ffi.bit(),
            refused: 0,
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
        self.extensions & extension.bit() != 0
    }

    pub(crate) fn allow(&mut self, extension: Extension) {
        self.extensions |= extension.bit();
    }

    /// The annotations of the files of weft's own libraries.
    pub(crate) fn for_library() -> Self {
        let extensions = Extension::Parallel.bit() - 1;
        Annotations { extensions, ..Annotations::default() }
    }

    /// These annotations as they hold in a `.pml` file.
    pub(crate) fn for_pml(mut self) -> Self {
        self.extensions |= SUCCESSOR_ML & !self.refused | Extension::Parallel.bit();
        self
    }

    fn set_manticore(&mut self, on: bool) {
        if on != self.allows(Extension::Manticore) {
            self.extensions ^= Extension::Manticore.bit();
            self.resolve_scope = if on { ResolveScope::Program } else { ResolveScope::Strdec };
        }
    }

    /// Applies one annotation, such as `warnUnused true`.
    pub fn apply(&mut self, text: &str) -> Result<(), BadAnnotation> {
        let text = match text.split_once(':') {
            Some((compiler, text)) if matches!(compiler.trim(), "weft" | "mlton") => text.trim(),
            Some(_) => return Ok(()),
            None => text.trim(),
        };
        let (name, argument) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let argument = argument.trim();
        match name {
            "nonexhaustiveBind" => self.binds.nonexhaustive = lint(argument)?,
            "nonexhaustiveMatch" => self.matches.nonexhaustive = lint(argument)?,
            "nonexhaustiveRaise" => self.handlers.nonexhaustive = lint(argument)?,
            "nonexhaustiveExnBind" => self.binds.ignore_missing_exceptions = ignores(argument)?,
            "nonexhaustiveExnMatch" => self.matches.ignore_missing_exceptions = ignores(argument)?,
            "nonexhaustiveExnRaise" => self.handlers.ignore_missing_exceptions = ignores(argument)?,
            "redundantBind" => self.binds.redundant = lint(argument)?,
            "redundantMatch" => self.matches.redundant = lint(argument)?,
            "redundantRaise" => self.handlers.redundant = lint(argument)?,
            "resolveScope" => self.resolve_scope = resolve_scope(argument)?,
            "sequenceNonUnit" => self.sequence_non_unit = lint(argument)?,
            "valrecConstr" => self.valrec_constr = lint(argument)?,
            "warnUnused" => self.warn_unused = switch(argument)?,
            "manticore" => self.set_manticore(argument.is_empty() || switch(argument)?),
            "forceUsed" if argument.is_empty() => self.force_used = true,
            "forceUsed" => return Err(BadAnnotation::Argument("no argument")),
            // Strings may always hold UTF-8, and unused code is always dropped.
            "allowExtendedTextConsts" | "deadCode" => _ = switch(argument)?,
            _ => {
                let extensions = extensions_named(name).ok_or(BadAnnotation::Unknown)?;
                let (on, off) = if switch(argument)? { (extensions, 0) } else { (0, extensions) };
                self.extensions = self.extensions & !off | on;
                self.refused = self.refused & !on | off;
            }
        }
        Ok(())
    }
}

fn extensions_named(name: &str) -> Option<u32> {
    match name {
        "allowSuccessorML" => Some(SUCCESSOR_ML),
        "allowExtendedConsts" => Some(Extension::ExtendedNumConsts.bit()),
        "allowVectorExpsAndPats" => Some(Extension::VectorExps.bit() | Extension::VectorPats.bit()),
        _ => EXTENSIONS.iter().find(|entry| entry.1 == name).map(|entry| entry.0.bit()),
    }
}

fn switch(argument: &str) -> Result<bool, BadAnnotation> {
    argument.parse().map_err(|_| BadAnnotation::Argument("`true` or `false`"))
}

fn lint(argument: &str) -> Result<Lint, BadAnnotation> {
    match argument {
        "error" => Ok(Some(Severity::Error)),
        "warn" => Ok(Some(Severity::Warning)),
        "ignore" => Ok(None),
        _ => Err(BadAnnotation::Argument("`error`, `warn` or `ignore`")),
    }
}

fn ignores(argument: &str) -> Result<bool, BadAnnotation> {
    match argument {
        "ignore" => Ok(true),
        "default" => Ok(false),
        _ => Err(BadAnnotation::Argument("`default` or `ignore`")),
    }
}

fn resolve_scope(argument: &str) -> Result<ResolveScope, BadAnnotation> {
    match argument {
        "dec" => Ok(ResolveScope::Dec),
        "strdec" => Ok(ResolveScope::Strdec),
        "topdec" => Ok(ResolveScope::Topdec),
        "program" => Ok(ResolveScope::Program),
        _ => Err(BadAnnotation::Argument("`dec`, `strdec`, `topdec` or `program`")),
    }
}

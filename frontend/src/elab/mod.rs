//! The static semantics of Standard ML: checks a project, and gives a program free of modules.
//!
//! One pass over the syntax tree infers types and builds the typed terms. After a mistake it
//! carries on with an error type, so that each mistake gives one message. Rule numbers are the
//! Definition's.

mod builtins;
mod call_errors;
mod datatype;
mod dec;
mod deferred;
mod env;
mod exp;
mod foreign;
mod libraries;
mod limits;
mod lookup;
mod manticore;
mod matching;
mod mismatch;
mod module;
mod parallel;
mod pat;
mod project;
mod realise;
mod scope;
mod signature;
#[cfg(test)]
mod tests;
mod ty;
mod types;

use std::rc::Rc;

use cranelift_entity::PrimaryMap;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use self::deferred::{Backlog, Deferred};
use self::env::{FunctorId, OverloadId, Value};
use self::libraries::Libraries;
use self::module::{Closure, Functor};
use self::parallel::Forms;
use self::pat::Bound;
use self::scope::Scope;
use self::types::{Defaults, Types};
use crate::annotations::Annotations;
use crate::ast::Ident;
use crate::diagnostic::{Code, Diagnostic};
use crate::library::Library;
use crate::mlb::Project;
use crate::options::{DefaultInt, DefaultReal, DefaultWord, Options};
use crate::source::{SourceMap, Span};
use crate::symbol::Symbol;
use crate::typed::{Decl, Program, Ty, TyCon, TyConDef, Var};
use crate::with_stack as deep;

type FxIndexMap<K, V> = IndexMap<K, V, FxBuildHasher>;
type FxIndexSet<T> = IndexSet<T, FxBuildHasher>;

/// The program is complete only if no diagnostic is an error.
pub fn elaborate(
    project: &Project,
    library: &Library,
    sources: &SourceMap,
    options: &Options,
) -> (Program, Vec<Diagnostic>) {
    let annotations = Annotations::default();
    let mut elab = Elaborator::new(library, sources, options, &annotations);
    elab.program.tracing = options.trace_calls.clone();
    let last = sources.files().pop();
    elab.program.libraries_start = last.map_or(0, |file| file.start + file.text.len() as u32 + 1);
    let history = options.consts.iter().rfind(|(name, _)| name == "Exn.keepHistory");
    elab.program.keeps_history = history.is_some_and(|(_, value)| value == "true");
    elab.program.interface.is_library = options.is_library;
    elab.project(project);
    if elab.errors > 0 {
        return (Program::default(), elab.diagnostics);
    }
    elab.cancel_futures();
    elab.normalise_real_patterns();
    elab.program.decls = elab.library_decls();
    elab.program.decls.append(&mut elab.decls);
    elab.types.export(&mut elab.program, elab.datatypes);
    (elab.program, elab.diagnostics)
}

/// What depends on the text being elaborated. A functor keeps that of its declaration.
#[derive(Clone, Copy)]
struct Context<'a> {
    annotations: &'a Annotations,
    backlog: Backlog,
    /// Gives no warnings: a library, or a functor's body after its first check.
    quiet: bool,
    in_library: bool,
    in_signature: bool,
}

struct Elaborator<'a> {
    sources: &'a SourceMap,
    libraries: Libraries<'a>,
    context: Context<'a>,
    types: Types,
    scope: Scope,
    functors: PrimaryMap<FunctorId, Rc<Functor<'a>>>,
    overloads: PrimaryMap<OverloadId, Vec<Value>>,
    /// Present while a functor is checked against its formal parameter.
    closure: Option<Closure>,
    /// The names of the functors' datatypes that admit no equality, whatever the argument.
    without_equality: FxHashSet<Span>,
    deferred: Vec<Deferred<'a>>,
    /// The variables of the patterns that are not yet in scope.
    bound: Vec<Bound>,
    /// Whether the current binding's expression has had an expansive part.
    expansive: bool,
    forms: Forms,

    program: Program,
    /// The declarations of the enclosing `let`s and of the top level, so far.
    decls: Vec<Decl>,
    datatypes: Vec<(TyCon, TyConDef)>,
    /// Stands for values in code that never runs.
    placeholder: Var,
    /// Stands for a type that is in error.
    error_tycon: TyCon,

    diagnostics: Vec<Diagnostic>,
    reported: FxHashSet<(Code, Span, String)>,
    errors: usize,
    /// The names that the enclosing `val` bindings are about to bind.
    defining: Vec<Symbol>,
    enclosing_match: Option<Span>,
    /// The structure-level variables that the value restriction kept monomorphic.
    monomorphic: Vec<(Ident, Ty)>,
    /// The variables to warn of if nothing uses them.
    unused: FxHashMap<Var, Ident>,

    /// What `limits` bounds.
    structures: usize,
    members: usize,
    applications: usize,
    outermost_application: Option<Span>,
    halted: bool,
}

impl<'a> Elaborator<'a> {
    fn new(
        library: &'a Library,
        sources: &'a SourceMap,
        options: &Options,
        annotations: &'a Annotations,
    ) -> Self {
        let (mut program, mut types) = (Program::default(), Types::new(defaults(options)));
        let libraries = Libraries::new(library, builtins::builtins(&mut types, &program));
        let (unnamed, backlog) = (Symbol::new("_"), Backlog::default());
        Elaborator {
            sources,
            libraries,
            context: Context {
                annotations,
                backlog,
                quiet: false,
                in_library: false,
                in_signature: false,
            },
            placeholder: program.add_var(unnamed, None, types.error),
            error_tycon: types.new_alias(unnamed, Span::NONE, &[], types.error),
            types,
            program,
            scope: Scope::default(),
            functors: PrimaryMap::new(),
            overloads: PrimaryMap::new(),
            closure: None,
            without_equality: FxHashSet::default(),
            deferred: Vec::new(),
            bound: Vec::new(),
            expansive: false,
            forms: Forms::default(),
            decls: Vec::new(),
            datatypes: Vec::new(),
            diagnostics: Vec::new(),
            reported: FxHashSet::default(),
            errors: 0,
            defining: Vec::new(),
            enclosing_match: None,
            monomorphic: Vec::new(),
            unused: FxHashMap::default(),
            structures: 0,
            members: 0,
            applications: 0,
            outermost_application: None,
            halted: false,
        }
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        // Once a type has been cut short, only the limit itself is a real error.
        let is_noise = self.halted || self.types.overflowed && diagnostic.code != limits::TOO_LARGE;
        if is_noise || self.context.quiet && !diagnostic.is_error() {
            return;
        }
        self.errors += usize::from(diagnostic.is_error());
        if self.reported.insert((diagnostic.code, diagnostic.span(), diagnostic.message.clone())) {
            self.diagnostics.push(diagnostic);
        }
    }
}

fn defaults(options: &Options) -> Defaults {
    Defaults {
        int: match options.default_int {
            DefaultInt::Int32 => TyCon::int(32),
            DefaultInt::Int64 => TyCon::int(64),
            DefaultInt::IntInf => TyCon::INT_INF,
        },
        word: match options.default_word {
            DefaultWord::Word32 => TyCon::word(32),
            DefaultWord::Word64 => TyCon::word(64),
        },
        real: match options.default_real {
            DefaultReal::Real32 => TyCon::REAL32,
            DefaultReal::Real64 => TyCon::REAL64,
        },
    }
}

/// "no type arguments", "1 type argument", "2 type arguments".
fn count(number: usize, noun: &str) -> String {
    match number {
        0 => format!("no {noun}s"),
        1 => format!("1 {noun}"),
        _ => format!("{number} {noun}s"),
    }
}

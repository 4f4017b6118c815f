//! From the typed IR to CPS in one pass, which also monomorphises, lifts functions and compiles matches.
//!
//! [`analysis`] looks at the polymorphic code once. Then the live top-level declarations are translated
//! in order, and each function once for every type that translated code uses it at.

mod analysis;
mod calls;
mod captures;
mod data;
mod decls;
mod emit;
mod equality;
mod exprs;
mod foreign;
mod functions;
mod hash;
mod intrinsics;
mod numbers;
mod patterns;
mod raises;
mod rounding;
mod show;
mod switches;
#[cfg(test)]
mod tests;
mod trace;
mod types;

use crate::diagnostic::{Code, Diagnostic};
use crate::source::{SourceMap, Span};
use crate::typed::{self, Helper};
use analysis::Analysis;
use cranelift_entity::{EntityRef, PrimaryMap};
use emit::{Dest, Frame};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::smallvec;
use types::{Env, MlType, MlTypes};
use weft_cps::ir::{self, Call, Callee, Consts, Cont, Exit, FuncId, Type, Types, Value};

/// Specialisation may make this many terms and types, plus [`GROWTH_LIMIT`] per source expression.
const SIZE_LIMIT: usize = 4_000_000;
const GROWTH_LIMIT: usize = 16;
/// A function of top-level declarations ends at the first declaration past this many terms.
const CHUNK_SIZE: usize = 300;

/// Translates a program that has no errors.
pub fn translate(program: &typed::Program, sources: &SourceMap) -> Result<ir::Program, Diagnostic> {
    let analysis = Analysis::of(program);
    let (mut types, mut out_types) = (MlTypes::new(program), Types::default());
    let out = ir::Program {
        exn: types.lower(MlType::EXN, &mut out_types),
        types: out_types,
        consts: Consts::default(),
        funcs: PrimaryMap::new(),
        globals: PrimaryMap::new(),
        imports: PrimaryMap::new(),
        main: FuncId::new(0),
        on_exhausted: FuncId::new(0),
        on_call: None,
        sources: Vec::new(),
    };
    let mut translator = Translator {
        program,
        analysis: &analysis,
        sources,
        types,
        frame: Frame::new(out.main, Env::TOP),
        out,
        span: Span::NONE,
        files: IndexSet::default(),
        outermost: FxHashMap::default(),
        imports: FxHashMap::default(),
        tops: FxHashMap::default(),
        functions: functions::Instances::default(),
        data: data::Instances::default(),
        traced: trace::Traced::default(),
        size: 0,
        error: None,
    };
    translator.program();
    translator.keep_histories();
    let Translator { mut out, files, error, .. } = translator;
    out.sources = files.into_iter().collect();
    weft_cps::resolve_features(&mut out);
    error.map_or(Ok(out), Err)
}

struct Translator<'a> {
    program: &'a typed::Program,
    analysis: &'a Analysis<'a>,
    sources: &'a SourceMap,
    types: MlTypes<'a>,
    out: ir::Program,
    /// The function being written.
    frame: Frame,
    /// The source of the terms being written.
    span: Span,
    files: IndexSet<ir::Source, FxBuildHasher>,
    /// For a library function, the source of the outermost function that it is written in.
    outermost: FxHashMap<FuncId, Span>,
    imports: FxHashMap<ir::Import, ir::ImportId>,
    tops: FxHashMap<typed::Var, decls::TopValue>,
    functions: functions::Instances<'a>,
    data: data::Instances,
    traced: trace::Traced,
    /// Roughly how many terms have been made.
    size: usize,
    /// The first error. After it no more functions are translated.
    error: Option<Diagnostic>,
}

impl Translator<'_> {
    fn program(&mut self) {
        let chunks = self.chunks();
        self.out.main = self.entry_point("main", |this| {
            let handler = this.new_cont(&[this.out.exn]);
            for chunk in chunks {
                let next = this.new_cont(&[]);
                let call = Call { callee: Callee::Func(chunk), args: smallvec![] };
                this.exit(Exit::Call { call, ret: next, exn: handler });
                this.frame.at = next;
            }
            this.frame.handler = handler;
            let is_library = this.program.interface.is_library;
            this.call_helper(
                if is_library { Helper::Opened } else { Helper::Finish },
                &[],
                Dest::Here,
            );
            if is_library {
                this.jump(Cont::RETURN, &[]);
            }
            this.frame.handler = Cont::RAISE;
            let exn = this.enter(handler);
            this.perform(ir::Prim::Caught, &[exn]);
            this.call_helper(Helper::Uncaught, &[exn], Dest::Here);
        });
        self.out.on_exhausted = self.entry_point("heap exhausted", |this| {
            this.call_helper(Helper::Exhausted, &[], Dest::Here);
        });
        self.out.on_call = self.program.interface.is_called_from_c().then(|| {
            self.entry_point("call from C", |this| {
                this.call_helper(Helper::Serve, &[], Dest::Here);
                this.jump(Cont::RETURN, &[]);
            })
        });
        // Each step can ask for more of the other.
        while self.define_pending() | self.define_generated() {}
        self.trace_exits();
        while self.define_pending() | self.define_generated() {}
    }

    fn chunks(&mut self) -> Vec<FuncId> {
        let mut chunks = Vec::new();
        let mut decls = self.program.decls.iter().peekable();
        while decls.peek().is_some() {
            self.span = Span::NONE;
            let chunk = self.declare("top level".into(), None);
            self.out.funcs[chunk].top_level = true;
            self.define(chunk, Env::TOP, &[], |this, _| {
                let is_full = |func: &ir::Func| func.vars.len() + func.conts.len() > CHUNK_SIZE;
                while let Some(decl) = decls.next_if(|_| !is_full(&this.out.funcs[chunk])) {
                    this.decl(decl);
                }
                this.jump(Cont::RETURN, &[]);
            });
            chunks.push(chunk);
        }
        chunks
    }

    fn entry_point(&mut self, name: &str, body: impl FnOnce(&mut Self)) -> FuncId {
        self.span = Span::NONE;
        let id = self.declare(name.into(), None);
        self.define(id, Env::TOP, &[], |this, _| body(this));
        id
    }

    /// Whether translation may go on. Refuses a program whose specialisation has got out of hand.
    fn is_within_limit(&mut self) -> bool {
        let limit = SIZE_LIMIT + GROWTH_LIMIT * self.program.exprs.len();
        if self.error.is_none() && self.size + self.types.size() > limit {
            let message = "polymorphic code is used at too many different types";
            let error = Diagnostic::error(Code("specialisation-limit"), message)
                .primary(self.span, "the limit was reached while this was copied for one more type")
                .note(format!(
                    "the limit is {SIZE_LIMIT} terms and types, plus {GROWTH_LIMIT} for each \
                     expression in the program"
                ));
            self.error = Some(error);
        }
        self.error.is_none()
    }

    /// Reports something that cannot be translated, and gives a stand-in for its value.
    fn unsupported(&mut self, message: String, ty: Type) -> Value {
        let error = Diagnostic::error(Code("unsupported-primitive"), message);
        self.error.get_or_insert(error.primary(self.span, ""));
        self.out.consts.undefined(ty)
    }
}

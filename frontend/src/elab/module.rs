//! Structures and functors (the Definition, rules 50 to 61 and 85 to 86).
//!
//! A functor is checked once against its formal parameter, which gives its diagnostics and its
//! static result. An application in a running part of the program then elaborates the body again
//! with the real argument, which gives its code. An application inside a functor that is being
//! checked only realises the static result, so nesting does not multiply the work.

use std::rc::Rc;

use super::env::{Item, Signature, Structure};
use super::matching::{Matched, match_signature};
use super::realise::Realisation;
use super::scope::{Binding, Mark};
use super::{Context, Elaborator, FxIndexMap, deep};
use crate::annotations::ResolveScope;
use crate::ast::{self, Ident, Namespace, StrExpKind};
use crate::source::Span;
use crate::symbol::Symbol;
use crate::typed::ExprKind;

/// A longer path of structures is cut to its last name, so that deep nesting stays linear.
const LONGEST_PATH: usize = 200;

pub struct Functor<'a> {
    bind: &'a ast::FunctorBind,
    /// Its generated types go on to include those of `result`.
    param: Rc<Signature>,
    /// A library's functor is trusted, and checked only where it is applied.
    result: Option<Rc<Structure>>,
    closure: Vec<Binding>,
    context: Context<'a>,
}

/// The names that the functor being checked takes from its surroundings.
pub struct Closure {
    pub outside: Mark,
    pub items: FxIndexMap<(Namespace, Symbol), Item>,
}

impl<'a> Elaborator<'a> {
    pub(super) fn structure_binds(&mut self, binds: &'a [ast::StrBind]) {
        self.end_of(ResolveScope::Strdec);
        let all: Vec<_> = binds
            .iter()
            .map(|bind| self.inside(bind.name.name, |this| this.strexp(&bind.body)))
            .collect();
        for (bind, structure) in binds.iter().zip(all) {
            self.scope.bind(bind.name.name, Item::Structure(structure));
        }
    }

    /// Runs `body` with the structure `name` added to the current path.
    pub(super) fn inside<T>(&mut self, name: Symbol, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.types.birthplace.path;
        let short = outer.filter(|outer| outer.as_str().len() < LONGEST_PATH);
        let path = short.map_or(name, |outer| Symbol::new(&format!("{outer}.{name}")));
        self.types.birthplace.path = Some(path);
        let result = body(self);
        self.types.birthplace.path = outer;
        result
    }

    /// Makes a structure of the bindings since `start`, and removes them.
    pub(super) fn close_structure(&mut self, start: Mark) -> Rc<Structure> {
        let incomplete = self.scope.wholesale_above(start).next().is_some();
        self.members += self.scope.mark() - start;
        let members = self.scope.since(start).filter_map(|binding| match binding {
            Binding::Name(name, item) => Some((*name, item.clone())),
            _ => None,
        });
        let structure = Structure::new(members, incomplete);
        self.scope.pop_to(start);
        structure
    }

    fn strexp(&mut self, exp: &'a ast::StrExp) -> Rc<Structure> {
        let start = self.scope.mark();
        deep(|| match &exp.kind {
            StrExpKind::Id(id) => self.lookup_structure(id),
            StrExpKind::Struct(decs) => {
                self.decs(decs);
                self.end_of(ResolveScope::Strdec);
                self.close_structure(start)
            }
            StrExpKind::Let(decs, body) => {
                self.decs(decs);
                self.end_of(ResolveScope::Strdec);
                let structure = self.strexp(body);
                self.scope.pop_to(start);
                structure
            }
            StrExpKind::Ascribe { body, sig, opaque } => {
                let (actual, signature) = (self.strexp(body), self.signature(sig));
                let span = if let ast::SigExpKind::Id(_) = sig.kind {
                    sig.span
                } else {
                    first_word(body.span)
                };
                let Matched { view, realisation } =
                    match_signature(self, &actual, &signature, span, body.span);
                if !opaque {
                    return view;
                }
                let mut fresh = Realisation {
                    hidden: realisation.map,
                    ..Realisation::new(signature.generated)
                };
                self.realise(&signature.body, &view, &mut fresh)
            }
            StrExpKind::App(name, argument) => self.functor_application(*name, argument, exp.span),
        })
    }

    pub(super) fn functor_binds(&mut self, binds: &'a [ast::FunctorBind]) {
        self.end_of(ResolveScope::Strdec);
        let all: Vec<_> = binds.iter().map(|bind| self.functor(bind)).collect();
        for (bind, functor) in binds.iter().zip(all) {
            let id = self.functors.push(Rc::new(functor));
            self.scope.bind(bind.name.name, Item::Functor(id));
        }
    }

    fn functor(&mut self, bind: &'a ast::FunctorBind) -> Functor<'a> {
        let context = self.context;
        let param = self.new_signature(&bind.param_sig, bind.param.map(|param| param.name));
        if context.in_library {
            let closure = self.scope.visible().cloned().collect();
            return Functor { bind, param, result: None, closure, context };
        }
        self.closure = Some(Closure { outside: self.scope.mark(), items: FxIndexMap::default() });
        let (place, start) = (self.types.birthplace, self.decls.len());
        self.types.birthplace.formal = true;
        let result = Some(self.functor_body(bind, &param.body, context));
        self.types.birthplace = place;
        // This code never runs. It is kept, out of reach of the program, for its match warnings.
        let unit = self.program.add_expr(ExprKind::Tuple([].into()), self.types.unit, Span::NONE);
        let checked = ExprKind::Let(self.decls.drain(start..).collect(), unit);
        self.program.add_expr(checked, self.types.unit, bind.body.span);
        let items = self.closure.take().into_iter().flat_map(|closure| closure.items);
        let closure = items.map(|((_, name), item)| Binding::Name(name, item)).collect();
        Functor { bind, param, result, closure, context }
    }

    fn functor_body(
        &mut self,
        bind: &'a ast::FunctorBind,
        argument: &Rc<Structure>,
        context: Context<'a>,
    ) -> Rc<Structure> {
        let (start, backlog) = (self.scope.mark(), self.new_backlog());
        let outer = self.enter(Context { backlog, ..context });
        match bind.param {
            Some(param) => drop(self.scope.bind(param.name, Item::Structure(argument.clone()))),
            None => self.open(argument),
        }
        let result = self.strexp(&bind.body);
        self.resolve();
        self.enter(outer);
        self.scope.pop_to(start);
        result
    }

    fn functor_application(
        &mut self,
        name: Ident,
        argument: &'a ast::StrExp,
        span: Span,
    ) -> Rc<Structure> {
        let actual = self.strexp(argument);
        let Some(Item::Functor(id)) = self.lookup(Namespace::Functor, name) else {
            return Structure::unknown();
        };
        let (functor, errors) = (self.functors[id].clone(), self.errors);
        let Matched { view, mut realisation } =
            match_signature(self, &actual, &functor.param, name.span, argument.span);
        self.applications += 1;
        match &functor.result {
            _ if self.over_limit(span) => Structure::unknown(),
            // After an error no code is needed, and the body's mistakes must not be found twice.
            Some(result) if self.types.birthplace.formal || self.errors > 0 => {
                self.realise(result, result, &mut realisation)
            }
            _ if self.errors > errors => Structure::unknown(),
            _ => self.expand(&functor, &view, span),
        }
    }

    fn expand(
        &mut self,
        functor: &Functor<'a>,
        argument: &Rc<Structure>,
        span: Span,
    ) -> Rc<Structure> {
        let (start, floor, closure) =
            (self.scope.mark(), self.scope.isolate(), self.closure.take());
        let outermost = self.outermost_application;
        self.outermost_application = outermost.or(Some(span));
        self.scope.extend(functor.closure.iter().cloned());
        let result =
            self.functor_body(functor.bind, argument, Context { quiet: true, ..functor.context });
        self.scope.pop_to(start);
        self.scope.reveal(floor);
        (self.closure, self.outermost_application) = (closure, outermost);
        result
    }

    /// Marks every value that `item` gives access to as used.
    pub(super) fn mark_exported(&mut self, item: &Item) {
        match item {
            Item::Value(value) => self.mark_used(value.target),
            Item::Structure(structure) => self.mark_members(structure, &mut Default::default()),
            Item::Functor(id) => {
                if let Some(result) = self.functors[*id].result.clone() {
                    self.mark_members(&result, &mut Default::default());
                }
            }
            _ => {}
        }
    }

    fn mark_members(
        &mut self,
        structure: &Rc<Structure>,
        seen: &mut rustc_hash::FxHashSet<*const Structure>,
    ) {
        if seen.insert(Rc::as_ptr(structure)) {
            (0..structure.layout.values.len())
                .for_each(|index| self.mark_used(structure.target(index)));
            structure.children.iter().for_each(|child| deep(|| self.mark_members(child, seen)));
        }
    }
}

/// The start of a structure expression, which is `struct` if it is long.
fn first_word(span: Span) -> Span {
    const SHORT: u32 = 40;
    if span.end - span.start <= SHORT {
        span
    } else {
        Span { end: span.start + "struct".len() as u32, ..span }
    }
}

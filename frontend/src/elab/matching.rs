//! Signature matching (the Definition, sections 5.5 and 5.6).
//!
//! One walk finds what each flexible type is. A second checks that the structure enriches the
//! signature so realised, and builds the view of it that the signature gives.

use std::rc::Rc;

use super::env::{Signature, Status, Structure, Target, TypeEntry, Value};
use super::lookup::{describe, did_you_mean, dotted};
use super::realise::Realisation;
use super::types::{Clash, Equality, Printer};
use super::{Elaborator, count, deep};
use crate::ast::Namespace;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::symbol::Symbol;
use crate::typed::TyCon;

const CODE: Code = Code("signature-mismatch");

/// The structure as the signature shows it, with its real types, and what the flexible types are.
pub struct Matched {
    pub view: Rc<Structure>,
    pub realisation: Realisation,
}

/// `span` is where the match is asked for, and `actual_span` is the text of the structure.
pub fn match_signature(
    elab: &mut Elaborator<'_>,
    actual: &Rc<Structure>,
    signature: &Signature,
    span: Span,
    actual_span: Span,
) -> Matched {
    let realisation = Realisation::new(signature.generated);
    let mut matcher = Matcher { elab, realisation, path: Vec::new(), span, actual_span };
    matcher.find_types(Some(actual), &signature.body);
    let view = matcher.structure(actual, &signature.body);
    Matched { view, realisation: matcher.realisation }
}

struct Matcher<'m, 'a> {
    elab: &'m mut Elaborator<'a>,
    realisation: Realisation,
    path: Vec<Symbol>,
    span: Span,
    actual_span: Span,
}

impl Matcher<'_, '_> {
    fn find_types(&mut self, actual: Option<&Rc<Structure>>, spec: &Structure) {
        for (name, child) in spec.named_children() {
            self.path.push(name);
            deep(|| self.find_types(actual.and_then(|actual| actual.child(name)), child));
            self.path.pop();
        }
        for (&name, specified) in &spec.layout.types {
            let types = &mut self.elab.types;
            let flexible = types.root(spec.tycon(specified.tycon));
            if !types.is_flexible(flexible, self.realisation.generated)
                || self.realisation.map.contains_key(&flexible)
            {
                continue;
            }
            let (arity, equality) = (types.tycons[flexible].arity, types.tycons[flexible].equality);
            let found = actual.and_then(|actual| actual.tycon_named(name));
            let tycon = found.filter(|&it| types.tycons[it].arity == arity).unwrap_or_else(|| {
                let params = types.generics(arity as usize);
                types.new_alias(name, specified.span, &params, types.error)
            });
            self.realisation.map.insert(flexible, tycon);
            if equality != Equality::Never
                && !types.tycon_admits_equality(tycon)
                && let Some(actual) = actual
                // A datatype's constructors will say more.
                && (specified.constructors.is_none() || actual.layout.types[&name].constructors.is_some())
            {
                let message = format!("the type `{}` must admit equality", self.name(name));
                let at = (actual.layout.types[&name].span, specified.span);
                self.report(message, at, "this type does not", "specified with equality here");
            }
        }
    }

    fn structure(&mut self, actual: &Rc<Structure>, spec: &Structure) -> Rc<Structure> {
        self.elab.structures += 1;
        let children: Box<[_]> = (spec.named_children())
            .map(|(name, child)| {
                let found = actual.child(name).cloned().unwrap_or_else(|| {
                    self.report_missing(actual, Namespace::Structure, name, Span::NONE);
                    Structure::unknown()
                });
                self.path.push(name);
                let view = deep(|| self.structure(&found, child));
                self.path.pop();
                view
            })
            .collect();
        let args = self.realisation.args(&mut self.elab.types, spec);
        let mut view = Structure { layout: spec.layout.clone(), args, children, targets: None };
        if self.has_same_members(actual, &view) {
            if view.children.iter().zip(&actual.children).all(|(a, b)| Rc::ptr_eq(a, b)) {
                return actual.clone();
            }
            view.targets = actual.targets.clone();
            return Rc::new(view);
        }
        for (&name, specified) in &spec.layout.types {
            self.check_type(actual, name, specified, view.tycon(specified.tycon));
        }
        let targets = spec.layout.values.keys().enumerate().map(|(index, &name)| {
            let specified = view.value_at(&mut self.elab.types, index);
            self.value(actual, name, specified)
        });
        view.targets = Some(targets.collect());
        self.elab.members += spec.layout.values.len();
        Rc::new(view)
    }

    /// Whether both are one signature's layout at the same types.
    fn has_same_members(&mut self, actual: &Structure, view: &Structure) -> bool {
        Rc::ptr_eq(&actual.layout, &view.layout)
            && match (&actual.args, &view.args) {
                (Some(xs), Some(ys)) => {
                    xs.iter().zip(ys).all(|(&x, &y)| self.elab.types.same_tycon(x, y))
                }
                (xs, ys) => xs.is_none() && ys.is_none(),
            }
    }

    fn check_type(
        &mut self,
        actual: &Structure,
        name: Symbol,
        specified: &TypeEntry,
        wanted: TyCon,
    ) {
        let Some(entry) = actual.layout.types.get(&name) else {
            return self.report_missing(actual, Namespace::Type, name, specified.span);
        };
        let (types, found, at) =
            (&mut self.elab.types, actual.tycon(entry.tycon), (entry.span, specified.span));
        let arities = [found, wanted].map(|tycon| types.tycons[tycon].arity as usize);
        let (own, theirs) = if found == self.elab.error_tycon {
            return;
        } else if arities[0] != arities[1] {
            let [own, theirs] = arities.map(|arity| count(arity, "type argument"));
            (format!("this takes {own}"), format!("specified with {theirs}"))
        } else if !types.same_tycon(found, wanted) {
            let args = types.generics(arities[0]);
            let tys = [found, wanted].map(|tycon| types.meaning(tycon, &args));
            let mut printer = Printer::new(types, &tys);
            let [own, theirs] = tys.map(|ty| printer.show(ty));
            (format!("this is `{own}`"), format!("the signature needs `{theirs}`"))
        } else if let Some(problem) = constructor_difference(entry, specified) {
            (problem, "specified here".into())
        } else {
            return;
        };
        let message = format!("the type `{}` does not match its specification", self.name(name));
        self.report(message, at, &own, &theirs);
    }

    fn value(&mut self, actual: &Structure, name: Symbol, specified: Value) -> Target {
        let Some(value) = actual.value(&mut self.elab.types, name) else {
            // A missing constructor is reported with its datatype, unless something hides it.
            if specified.status != Status::Constructor || self.elab.errors == 0 {
                self.report_missing(actual, Namespace::Value, name, specified.span);
            }
            return Target::Specified;
        };
        self.elab.mark_used(value.target);
        if specified.status != Status::Variable && specified.status != value.status {
            let kind = if specified.status == Status::Exception {
                "an exception"
            } else {
                "a constructor"
            };
            let message = format!("`{}` must be {kind}", self.name(name));
            self.report(message, (value.span, specified.span), "this is not", "specified here");
            return Target::Specified;
        }
        let instance = self.elab.types.instantiate_to_compare(value.scheme);
        let mut outcome = self.elab.types.unify(specified.scheme, instance);
        let mut target = value.target;
        if let (Ok(()), Target::Overload(overload)) = (outcome, target) {
            match self.elab.instance_at(overload, instance) {
                Some(chosen) => target = chosen,
                None => outcome = Err(Clash::Differ(specified.scheme, value.scheme)),
            }
        }
        if let Err(clash) = outcome {
            self.report_value(name, value, specified, clash);
        }
        target
    }

    fn report_value(&mut self, name: Symbol, value: Value, specified: Value, clash: Clash) {
        let message =
            format!("`{}` does not have the type that the signature gives it", self.name(name));
        let (tys, places) = ([specified.scheme, value.scheme], (self.span, self.actual_span));
        let mut diagnostic = self.elab.explain(
            Diagnostic::error(CODE, message),
            tys,
            clash,
            |diagnostic, wanted, own| {
                let (own, wanted) =
                    (format!("it has type `{own}`"), format!("specified as `{wanted}`"));
                label(diagnostic, places, (value.span, specified.span), &own, &wanted)
            },
        );
        if matches!(clash, Clash::Escape(ty) if self.elab.head_tycon(ty).is_none()) {
            diagnostic.notes = vec![super::dec::VALUE_RESTRICTION.into()];
        }
        self.elab.report(diagnostic);
    }

    fn name(&self, name: Symbol) -> String {
        dotted(&[&self.path[..], &[name]].concat())
    }

    fn report(&mut self, message: String, at: (Span, Span), own: &str, theirs: &str) {
        let places = (self.span, self.actual_span);
        self.elab.report(label(Diagnostic::error(CODE, message), places, at, own, theirs));
    }

    fn report_missing(
        &mut self,
        actual: &Structure,
        namespace: Namespace,
        name: Symbol,
        specified: Span,
    ) {
        if !actual.layout.incomplete {
            let full = self.name(name);
            let message = format!("the structure lacks the {} `{full}`", describe(namespace).1);
            let near = did_you_mean(name, actual.names(namespace));
            self.elab.report(
                Diagnostic::error(CODE, message)
                    .primary(self.span, format!("this needs `{full}`"))
                    .secondary(specified, "specified here")
                    .maybe_help(near.map(|it| it.replace("did you mean", "should it replace"))),
            );
        }
    }
}

/// Labels a member and its specification. A member in the structure's own text takes the blame.
fn label(
    diagnostic: Diagnostic,
    (matched, text): (Span, Span),
    (member, specified): (Span, Span),
    own: &str,
    theirs: &str,
) -> Diagnostic {
    let diagnostic = if text.start <= member.start && member.end <= text.end {
        diagnostic.primary(member, own)
    } else if member == Span::NONE || member == specified {
        diagnostic.primary(matched, own)
    } else {
        diagnostic.primary(matched, "the signature is matched here").secondary(member, own)
    };
    diagnostic.secondary(specified, theirs)
}

fn constructor_difference(actual: &TypeEntry, specified: &TypeEntry) -> Option<String> {
    let wanted = specified.constructors.as_ref()?;
    let Some(own) = &actual.constructors else { return Some("this is not a datatype".into()) };
    if own.iter().map(|it| it.0).eq(wanted.iter().map(|it| it.0)) {
        return None;
    }
    let [own, wanted] =
        [own, wanted].map(|all| all.iter().map(|it| it.0).collect::<super::FxIndexSet<_>>());
    let lacking =
        wanted.difference(&own).next().map(|it| format!("this lacks the constructor `{it}`"));
    lacking.or_else(|| {
        own.difference(&wanted).next().map(|it| format!("this also has the constructor `{it}`"))
    })
}

//! Type expressions, and the scope of explicit type variables (the Definition, section 4.6).

use super::env::Item;
use super::types::{Bounds, Tys};
use super::{Elaborator, count, deep};
use crate::ast::{self, DecKind, ExpKind, Ident, Namespace, PatKind, TyKind};
use crate::diagnostic::{Code, Diagnostic};
use crate::symbol::Symbol;
use crate::typed::Ty;

impl Elaborator<'_> {
    pub(super) fn ty(&mut self, ty: &ast::Ty) -> Ty {
        deep(|| match &ty.kind {
            TyKind::Var(var) => self.tyvar(var.name).unwrap_or_else(|| {
                let message = format!("the type variable `{}` is not bound", var.name);
                self.report(
                    Diagnostic::error(Code("unbound-type-variable"), message)
                        .primary(var.span, "not a parameter of this declaration")
                        .help(format!("a type lists its parameters first, as in `{} t`", var.name)),
                );
                self.types.error
            }),
            TyKind::Record(fields) => {
                let fields = fields.iter().map(|(label, ty)| (label.name, self.ty(ty))).collect();
                self.types.record(fields)
            }
            TyKind::Tuple(parts) => {
                let parts: Tys = parts.iter().map(|part| self.ty(part)).collect();
                self.types.tuple(&parts)
            }
            TyKind::Arrow(param, result) => {
                let (param, result) = (self.ty(param), self.ty(result));
                self.types.func(param, result)
            }
            TyKind::Con(args, name) => {
                let args: Tys = args.iter().map(|arg| self.ty(arg)).collect();
                let Some(tycon) = self.lookup_tycon(name) else { return self.types.error };
                let arity = self.types.tycons[tycon].arity as usize;
                if arity == args.len() {
                    return self.types.con(tycon, &args);
                } else if tycon != self.error_tycon {
                    let message = format!("`{name}` takes {}", count(arity, "type argument"));
                    let help = format!("the argument comes first, as in `int {name}`");
                    self.report(
                        Diagnostic::error(Code("type-arity"), message)
                            .primary(ty.span, format!("given {}", count(args.len(), "argument")))
                            .maybe_help((arity == 1 && args.is_empty()).then_some(help)),
                    );
                }
                self.types.error
            }
        })
    }

    fn tyvar(&self, name: Symbol) -> Option<Ty> {
        match self.scope.item(self.scope.position(Namespace::Type, name))? {
            Item::TyVar(ty) => Some(*ty),
            _ => None,
        }
    }

    /// Makes a quantified variable for each of `names`.
    pub(super) fn params(&mut self, names: &[Ident]) -> Tys {
        names.iter().map(|var| self.types.generic(Bounds::of_name(var.name))).collect()
    }

    /// Elaborates `ty` with `names` standing for `params`.
    pub(super) fn ty_over(&mut self, names: &[Ident], params: &[Ty], ty: &ast::Ty) -> Ty {
        let mark = self.scope.mark();
        for (var, &param) in names.iter().zip(params) {
            self.scope.bind(var.name, Item::TyVar(param));
        }
        let ty = self.ty(ty);
        self.scope.pop_to(mark);
        ty
    }

    /// Elaborates `ty` with all its type variables quantified.
    pub(super) fn scheme(&mut self, ty: &ast::Ty) -> Ty {
        let mut found = Unguarded::default();
        found.ty(ty);
        let params = self.params(&found.0);
        self.ty_over(&found.0, &params, ty)
    }

    /// Binds the type variables that a value declaration lists or scopes implicitly.
    pub(super) fn bind_tyvars(&mut self, listed: &[Ident], unguarded: Unguarded) {
        for (index, var) in listed.iter().chain(&unguarded.0).enumerate() {
            if self.tyvar(var.name).is_none() {
                let rigid = self.types.rigid(var.name);
                self.scope.bind(var.name, Item::TyVar(rigid));
            } else if index < listed.len() {
                let message = format!("the type variable `{}` is already in scope", var.name);
                self.report(
                    Diagnostic::error(Code("rebound-type-variable"), message)
                        .primary(var.span, "an enclosing declaration binds it")
                        .help("choose another name, or leave it out to mean the outer one"),
                );
            }
        }
    }
}

/// The type variables that occur outside any smaller value declaration, perhaps more than once.
#[derive(Default)]
pub struct Unguarded(Vec<Ident>);

impl Unguarded {
    pub fn ty(&mut self, ty: &ast::Ty) {
        deep(|| match &ty.kind {
            TyKind::Var(var) => self.0.push(*var),
            TyKind::Record(fields) => fields.iter().for_each(|(_, ty)| self.ty(ty)),
            TyKind::Tuple(parts) | TyKind::Con(parts, _) => parts.iter().for_each(|ty| self.ty(ty)),
            TyKind::Arrow(param, result) => [param, result].into_iter().for_each(|ty| self.ty(ty)),
        })
    }

    pub fn pat(&mut self, pat: &ast::Pat) {
        match &pat.kind {
            PatKind::Wild | PatKind::Literal(_) | PatKind::Id(_) => {}
            PatKind::Record { fields, .. } => deep(|| fields.iter().for_each(|it| self.pat(&it.1))),
            PatKind::Tuple(all) | PatKind::List(all) | PatKind::Vector(all) | PatKind::Or(all) => {
                deep(|| all.iter().for_each(|pat| self.pat(pat)));
            }
            PatKind::App(_, inner) | PatKind::As(_, None, inner) => deep(|| self.pat(inner)),
            PatKind::Typed(inner, ty) | PatKind::As(_, Some(ty), inner) => {
                self.ty(ty);
                deep(|| self.pat(inner));
            }
        }
    }

    pub fn clause(&mut self, clause: &ast::Clause) {
        clause.params.iter().for_each(|pat| self.pat(pat));
        clause.result.iter().for_each(|ty| self.ty(ty));
        clause.guard.iter().for_each(|guard| self.exp(guard));
        self.exp(&clause.body);
    }

    fn arms(&mut self, arms: &ast::Match) {
        for arm in &arms.arms {
            self.pat(&arm.pat);
            arm.guard.iter().for_each(|guard| self.exp(guard));
            self.exp(&arm.body);
        }
    }

    pub fn exp(&mut self, exp: &ast::Exp) {
        use ExpKind::*;
        deep(|| match &exp.kind {
            Literal(_) | Var(_) | Selector(_) => {}
            Record(fields) => fields.iter().for_each(|(_, exp)| self.exp(exp)),
            Tuple(all) | List(all) | Vector(all) | Seq(all) => all.iter().for_each(|e| self.exp(e)),
            Let(decs, body) => {
                self.decs(decs);
                self.exp(body);
            }
            App(a, b) | Infix(a, _, b) | Andalso(a, b) | Orelse(a, b) | While(a, b) => {
                [a, b].into_iter().for_each(|exp| self.exp(exp));
            }
            If(a, b, c) => [a, b, c].into_iter().for_each(|exp| self.exp(exp)),
            Typed(inner, ty) => {
                self.exp(inner);
                self.ty(ty);
            }
            Handle(inner, arms) | Case(inner, arms) => {
                self.exp(inner);
                self.arms(arms);
            }
            Raise(inner) => self.exp(inner),
            Fn(arms) => self.arms(arms),
            Foreign(foreign) => self.ty(&foreign.ty),
            Parallel(form) => {
                form.pats().into_iter().for_each(|pat| self.pat(pat));
                form.exps().into_iter().for_each(|exp| self.exp(exp));
            }
        })
    }

    fn decs(&mut self, decs: &[ast::Dec]) {
        for dec in decs {
            match &dec.kind {
                DecKind::Exception(binds) => {
                    for bind in binds {
                        if let ast::ExnBind::New(ast::ConBind { argument: Some(ty), .. }) = bind {
                            self.ty(ty);
                        }
                    }
                }
                DecKind::Type(binds) => self.type_binds(binds),
                DecKind::Datatype(datatypes) => self.datatypes(datatypes),
                DecKind::Abstype(datatypes, body) => {
                    self.datatypes(datatypes);
                    deep(|| self.decs(body));
                }
                DecKind::Local(hidden, shown) => {
                    deep(|| [hidden, shown].into_iter().for_each(|decs| self.decs(decs)));
                }
                _ => {}
            }
        }
    }

    fn datatypes(&mut self, datatypes: &ast::Datatypes) {
        for bind in &datatypes.binds {
            let arguments = bind.constructors.iter().flat_map(|con| &con.argument);
            arguments.for_each(|ty| self.ty_except(&bind.tyvars, ty));
        }
        self.type_binds(&datatypes.withtype);
    }

    fn type_binds(&mut self, binds: &[ast::TypeBind]) {
        binds.iter().for_each(|bind| self.ty_except(&bind.tyvars, &bind.ty));
    }

    fn ty_except(&mut self, params: &[Ident], ty: &ast::Ty) {
        let mut all = Unguarded::default();
        all.ty(ty);
        self.0.extend(all.0.iter().filter(|var| params.iter().all(|param| param.name != var.name)));
    }
}

//! Signatures and specifications (the Definition, rules 62 to 84).
//!
//! Each use of a signature inside another gets new flexible types, which nothing else mentions yet.
//! So `where type` and `sharing` simply give those types definitions.

use std::rc::Rc;

use super::env::{Item, Signature, Status, Structure, Target, Value};
use super::lookup::{describe, dotted};
use super::realise::Realisation;
use super::scope::{Binding, Mark};
use super::types::{Def, Equality, Generated};
use super::{Elaborator, count, deep};
use crate::annotations::ResolveScope;
use crate::ast::{self, Ident, LongId, Namespace, SigExpKind, SpecKind};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::symbol::Symbol;
use crate::typed::TyCon;

impl Elaborator<'_> {
    pub(super) fn signature_binds(&mut self, binds: &[ast::SigBind]) {
        self.end_of(ResolveScope::Strdec);
        let all: Vec<_> = binds.iter().map(|bind| self.signature(&bind.sig)).collect();
        for (bind, signature) in binds.iter().zip(all) {
            self.scope.bind(bind.name.name, Item::Signature(signature));
        }
    }

    pub(super) fn signature(&mut self, sig: &ast::SigExp) -> Rc<Signature> {
        match sig.kind {
            SigExpKind::Id(name) => self.lookup_signature(name),
            _ => self.new_signature(sig, None),
        }
    }

    /// A signature with flexible types of its own, whose names start with `path`.
    pub(super) fn new_signature(
        &mut self,
        sig: &ast::SigExp,
        path: Option<Symbol>,
    ) -> Rc<Signature> {
        let (place, generated) = (self.types.birthplace, self.types.start_generating());
        (self.types.birthplace.formal, self.types.birthplace.path) = (true, path);
        self.context.in_signature = true;
        let body = self.sigexp(sig);
        self.context.in_signature = false;
        self.types.birthplace = place;
        Rc::new(Signature { body, generated })
    }

    fn lookup_signature(&mut self, name: Ident) -> Rc<Signature> {
        match self.lookup(Namespace::Signature, name) {
            Some(Item::Signature(signature)) => signature,
            _ => Rc::new(Signature {
                body: Structure::unknown(),
                generated: self.types.start_generating(),
            }),
        }
    }

    fn sigexp(&mut self, sig: &ast::SigExp) -> Rc<Structure> {
        let generated = self.types.start_generating();
        deep(|| match &sig.kind {
            SigExpKind::Id(name) => {
                let Signature { body, generated } = &*self.lookup_signature(*name);
                self.realise(body, body, &mut Realisation::new(*generated))
            }
            SigExpKind::Where(inner, definitions) => {
                let body = self.sigexp(inner);
                definitions.iter().for_each(|it| self.where_type(&body, generated, it));
                body
            }
            SigExpKind::Sig(specs) => {
                let start = self.scope.mark();
                for spec in specs {
                    let before = self.scope.mark();
                    self.spec(spec, generated);
                    self.check_distinct(start, before, spec.span);
                    if self.over_limit(spec.span) {
                        break;
                    }
                }
                self.close_structure(start)
            }
        })
    }

    fn spec(&mut self, spec: &ast::Spec, generated: Generated) {
        match &spec.kind {
            SpecKind::Val(all) => {
                for (Ident { name, span }, ty) in all {
                    let (scheme, status) = (self.scheme(ty), Status::Variable);
                    let value = Value { scheme, status, target: Target::Specified, span: *span };
                    self.scope.bind(*name, Item::Value(value));
                }
            }
            SpecKind::Type(all) => self.type_specs(all, Equality::Never),
            SpecKind::Eqtype(all) => self.type_specs(all, Equality::WithArguments),
            SpecKind::Datatype(datatypes) => drop(self.datatypes(datatypes)),
            SpecKind::Replicate(name, original) => self.replicate(*name, original),
            SpecKind::Exception(all) => {
                for bind in all {
                    let (_, value) = self.exception(bind);
                    self.scope.bind(bind.name.name, Item::Value(value));
                }
            }
            SpecKind::Structure(all) => {
                let bodies: Vec<_> = all
                    .iter()
                    .map(|(id, sig)| self.inside(id.name, |this| this.sigexp(sig)))
                    .collect();
                for ((id, _), body) in all.iter().zip(bodies) {
                    self.scope.bind(id.name, Item::Structure(body));
                }
            }
            SpecKind::Include(all) => {
                for sig in all {
                    let body = self.sigexp(sig);
                    self.open(&body);
                }
            }
            SpecKind::SharingType(names) => {
                let all: Vec<_> =
                    names.iter().filter_map(|id| Some((id, self.lookup_tycon(id)?))).collect();
                for pair in all.windows(2) {
                    if !self.share([pair[0], pair[1]], &[], generated) {
                        break;
                    }
                }
            }
            SpecKind::SharingStructure(names) => {
                let all: Vec<_> = names.iter().map(|id| (id, self.lookup_structure(id))).collect();
                for (index, (id, structure)) in all.iter().enumerate() {
                    for (other_id, other) in &all[index + 1..] {
                        self.share_structures(
                            [(id, structure), (other_id, other)],
                            &mut vec![],
                            generated,
                        );
                    }
                }
            }
        }
    }

    fn type_specs(&mut self, all: &[ast::TypeDesc], equality: Equality) {
        // A definition sees those before it (the Definition, appendix A).
        for ast::TypeDesc { tyvars, name, definition } in all {
            let tycon = match definition {
                Some(ty) => self.abbreviation(*name, tyvars, ty),
                None => self.types.new_tycon(name.name, name.span, tyvars.len(), equality),
            };
            self.bind_tycon(*name, tycon);
        }
    }

    /// Rule 77: no name bound since `before` was already specified since `start`.
    fn check_distinct(&mut self, start: Mark, before: Mark, span: Span) {
        let repeated = (before + 1..=self.scope.mark()).find_map(|position| {
            let shadowed = Some(self.scope.shadowed(position)).filter(|&it| it > start)?;
            let Binding::Name(name, first) = self.scope.at(shadowed) else { return None };
            let first_span = match first {
                Item::Value(value) => value.span,
                Item::Type(entry) => entry.span,
                _ => Span::NONE,
            };
            Some((*name, describe(first.namespace()).1, first_span))
        });
        if let Some((name, noun, first)) = repeated {
            let message = format!("the {noun} `{name}` is specified twice");
            self.report(
                Diagnostic::error(Code("duplicate-specification"), message)
                    .primary(span, "specified again here")
                    .secondary(first, "first specified here"),
            );
        }
    }

    /// Rule 64.
    fn where_type(&mut self, body: &Structure, generated: Generated, clause: &ast::WhereType) {
        let id = &clause.name;
        let params = self.params(&clause.tyvars);
        let ty = self.ty_over(&clause.tyvars, &params, &clause.ty);
        let mut owner = body;
        for (depth, &name) in id.path.iter().enumerate() {
            let Some(child) = owner.child(name) else {
                return self.report_no_member(
                    owner,
                    &id.path[..depth],
                    Namespace::Structure,
                    name,
                    id.span,
                );
            };
            owner = child;
        }
        let Some(tycon) = owner.tycon_named(id.name) else {
            return self.report_no_member(owner, &id.path, Namespace::Type, id.name, id.span);
        };
        let (root, def) = (self.types.reduced(tycon), self.types.definition(&params, ty));
        let info = self.types.tycons[root].clone();
        let named = self.types.new_alias(id.name, id.span, &params, ty);
        let named = self.types.reduced(named);
        let is_name = matches!(self.types.tycons[named].def, Def::Own);
        let problem = if !self.types.is_flexible(root, generated) {
            "it already has a definition".into()
        } else if info.arity as usize != params.len() {
            format!("it takes {}", count(info.arity as usize, "type argument"))
        } else if info.equality != Equality::Never && !self.types.admits_equality(ty) {
            format!("it must admit equality, and `{}` does not", self.types.show(ty))
        } else if info.constructors.is_some() && !is_name && ty != self.types.error {
            format!("it is a datatype, and `{}` is not", self.types.show(ty))
        } else {
            return self.types.define(root, def, generated);
        };
        self.report(
            Diagnostic::error(Code("where-type"), format!("`where type` cannot define `{id}`"))
                .primary(id.span, problem)
                .secondary(self.types.tycons[tycon].span, "specified here"),
        );
    }

    /// Rule 78. Each type is at `path` under its identifier. Says whether they could be shared.
    fn share(
        &mut self,
        both: [(&LongId, TyCon); 2],
        path: &[Symbol],
        generated: Generated,
    ) -> bool {
        let [a, b] = both.map(|(_, tycon)| self.types.reduced(tycon));
        let name = |id: &LongId| match path {
            [] => id.to_string(),
            _ => format!("{id}.{}", dotted(path)),
        };
        let rigid =
            both.iter().zip([a, b]).find(|&(_, root)| !self.types.is_flexible(root, generated));
        let (id, problem) = if let Some((&(id, _), root)) = rigid {
            match self.types.is_generated(root, generated) {
                true => (id, "it has a definition".into()),
                false => (id, "it is a type from outside this signature".into()),
            }
        } else if self.types.tycons[a].arity != self.types.tycons[b].arity {
            (both[1].0, format!("`{}` takes another number of type arguments", name(both[0].0)))
        } else {
            if a != b {
                let (kept, merged) = (a.min(b), self.types.tycons[a.max(b)].clone());
                self.types.tycons[a.max(b)].def = Def::Same(kept);
                let kept = &mut self.types.tycons[kept];
                if merged.equality != Equality::Never {
                    kept.equality = merged.equality;
                }
                kept.constructors = kept.constructors.take().or(merged.constructors);
            }
            return true;
        };
        self.report(
            Diagnostic::error(Code("sharing"), format!("the type `{}` cannot be shared", name(id)))
                .primary(id.span, problem)
                .help("to equate a type with one that is already known, use `where type`"),
        );
        false
    }

    /// Shares the types that two structures both have (the Definition, appendix A).
    fn share_structures(
        &mut self,
        [(a_id, a), (b_id, b)]: [(&LongId, &Structure); 2],
        path: &mut Vec<Symbol>,
        generated: Generated,
    ) -> bool {
        let types_shared = a.layout.types.iter().all(|(&name, entry)| {
            let Some(other) = b.tycon_named(name) else { return true };
            path.push(name);
            let shared = self.share([(a_id, a.tycon(entry.tycon)), (b_id, other)], path, generated);
            path.pop();
            shared
        });
        types_shared
            && a.named_children().all(|(name, child)| {
                let Some(other) = b.child(name) else { return true };
                path.push(name);
                let shared =
                    deep(|| self.share_structures([(a_id, child), (b_id, other)], path, generated));
                path.pop();
                shared
            })
    }
}

//! Hands the finished types to the typed program.

use super::{Def, Head, Node, Types};
use crate::typed::{Decl, ExprKind, Program, TyCon, TyConData, TyConDef, TyKind};

impl Types {
    /// `datatypes` defines the type constructors that have constructors of their own.
    pub fn export(self, program: &mut Program, datatypes: Vec<(TyCon, TyConDef)>) {
        for info in self.tycons.values().skip(program.tycons.len()) {
            let def = match info.def {
                Def::Alias { params, body, .. } => {
                    TyConDef::Alias { params: self.parts(params).into(), body }
                }
                Def::Own | Def::Same(_) => TyConDef::Abstract,
            };
            program.tycons.push(TyConData { name: info.name, def });
        }
        for (tycon, def) in datatypes {
            program.tycons[tycon].def = def;
        }
        program.types = self.slots.values().map(|slot| self.kind(slot.node)).collect();
        if !self.late_params.is_empty() {
            let local = program.exprs.values_mut().flat_map(|expr| match &mut expr.kind {
                ExprKind::Let(decls, _) => decls.iter_mut(),
                _ => Default::default(),
            });
            local.chain(&mut program.decls).for_each(|decl| self.add_late_params(decl));
        }
    }

    fn kind(&self, node: Node) -> TyKind {
        match node {
            Node::Link(ty) => TyKind::Link(ty),
            Node::App(Head::Func, parts) => TyKind::Func(self.part(parts, 0), self.part(parts, 1)),
            Node::App(Head::Con(tycon), args) => {
                TyKind::Apply(self.real_tycon(tycon), self.parts(args).into())
            }
            Node::App(Head::Record(labels), parts) if self.label_sets[labels].is_tuple => {
                TyKind::Tuple(self.parts(parts).into())
            }
            Node::App(Head::Record(labels), parts) => {
                let labels = self.labels(labels).iter().copied();
                TyKind::Record(labels.zip(self.parts(parts).iter().copied()).collect())
            }
            _ => TyKind::Var,
        }
    }

    /// Replaces each flexible record among the parameters by the fields that it turned out to have.
    fn add_late_params(&self, decl: &mut Decl) {
        if let Decl::Val { params, .. } | Decl::Rec { params, .. } = decl {
            let expanded = params.iter().flat_map(|param| {
                self.late_params.get(param).map_or(std::slice::from_ref(param), Vec::as_slice)
            });
            *params = expanded.copied().collect();
        }
    }
}

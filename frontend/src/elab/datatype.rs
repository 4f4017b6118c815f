//! Declarations and specifications of types, datatypes and exceptions.

use std::rc::Rc;

use super::env::{Item, Status, Target, TypeEntry, Value};
use super::scope::Binding;
use super::types::{Equality, Tys};
use super::{Elaborator, FxIndexMap};
use crate::ast::{self, Ident, LongId};
use crate::diagnostic::{Code, Diagnostic};
use crate::symbol::Symbol;
use crate::typed::{ConData, Decl, Ty, TyCon, TyConDef};

impl<'a> Elaborator<'a> {
    pub(super) fn bind_tycon(&mut self, name: Ident, tycon: TyCon) {
        self.scope
            .bind(name.name, Item::Type(TypeEntry { tycon, constructors: None, span: name.span }));
    }

    pub(super) fn abbreviation(&mut self, name: Ident, tyvars: &[Ident], ty: &ast::Ty) -> TyCon {
        let params = self.params(tyvars);
        let body = self.ty_over(tyvars, &params, ty);
        self.types.new_alias(name.name, name.span, &params, body)
    }

    pub(super) fn type_binds(&mut self, binds: &[ast::TypeBind]) {
        let tycons: Vec<_> =
            binds.iter().map(|it| self.abbreviation(it.name, &it.tyvars, &it.ty)).collect();
        binds.iter().zip(tycons).for_each(|(bind, tycon)| self.bind_tycon(bind.name, tycon));
    }

    pub(super) fn datatypes(&mut self, datatypes: &ast::Datatypes) -> Vec<TyCon> {
        let (binds, start) = (&datatypes.binds, self.scope.mark());
        let mut tycons = Vec::new();
        for ast::DataBind { name, tyvars, .. } in binds {
            let tycon =
                self.types.new_tycon(name.name, name.span, tyvars.len(), Equality::WithArguments);
            self.bind_tycon(*name, tycon);
            tycons.push(tycon);
        }
        let end = self.scope.mark();
        self.type_binds(&datatypes.withtype);
        let arguments: Vec<_> = binds
            .iter()
            .zip(&tycons)
            .map(|(bind, &tycon)| self.constructors(bind, tycon))
            .collect();
        self.scope.hide(start, end);
        self.maximise_equality(binds, &tycons, &arguments);
        tycons
    }

    /// Binds a datatype with its constructors, and gives the types of their arguments.
    fn constructors(&mut self, bind: &ast::DataBind, tycon: TyCon) -> Tys {
        let params = self.params(&bind.tyvars);
        let result = self.types.con(tycon, &params);
        let (mut arguments, mut schemes, mut cons) =
            (Tys::new(), Vec::new(), FxIndexMap::default());
        for ast::ConBind { name: Ident { name, span }, argument } in &bind.constructors {
            let arg = argument.as_ref().map(|ty| self.ty_over(&bind.tyvars, &params, ty));
            let scheme = arg.map_or(result, |arg| self.types.func(arg, result));
            let con = self.program.cons.push(ConData { name: *name, tycon, arg });
            // Sharing or `where type` may yet make a specified datatype another one.
            let target =
                if self.context.in_signature { Target::Specified } else { Target::Con(con) };
            let value = Value { scheme, status: Status::Constructor, target, span: *span };
            self.scope.bind(*name, Item::Value(value));
            arguments.extend(arg);
            schemes.push((*name, scheme));
            cons.insert(*name, con);
        }
        let def =
            TyConDef::Data { params: params[..].into(), cons: cons.values().copied().collect() };
        self.datatypes.push((tycon, def));
        self.types.tycons[tycon].constructors = Some(Rc::new(cons));
        let entry = TypeEntry { tycon, constructors: Some(schemes.into()), span: bind.name.span };
        self.scope.bind(bind.name.name, Item::Type(entry));
        arguments
    }

    /// Section 4.9: each datatype admits equality unless one of its constructors forbids it.
    fn maximise_equality(&mut self, binds: &[ast::DataBind], tycons: &[TyCon], arguments: &[Tys]) {
        let mut changed = true;
        while changed {
            changed = false;
            for ((bind, &tycon), arguments) in binds.iter().zip(tycons).zip(arguments).rev() {
                // A functor's datatype gains no equality from the argument that it is applied to.
                let forbidden =
                    !self.context.in_signature && self.without_equality.contains(&bind.name.span);
                if self.types.tycons[tycon].equality != Equality::Never
                    && (forbidden || !arguments.iter().all(|&ty| self.types.admits_equality(ty)))
                {
                    self.types.tycons[tycon].equality = Equality::Never;
                    changed = true;
                    if self.closure.is_some() && !self.context.quiet {
                        self.without_equality.insert(bind.name.span);
                    }
                }
            }
        }
    }

    pub(super) fn replicate(&mut self, name: Ident, original: &LongId) {
        let Some(entry) = self.lookup_type(original) else {
            self.scope.push(Binding::Unknown);
            return self.bind_tycon(name, self.error_tycon);
        };
        for &(con, scheme) in entry.constructors.iter().flat_map(|all| all.iter()) {
            let known =
                self.constructor_by_type(con, scheme).filter(|_| !self.context.in_signature);
            let target = known.map_or(Target::Specified, Target::Con);
            let value = Value { scheme, status: Status::Constructor, target, span: name.span };
            self.scope.bind(con, Item::Value(value));
        }
        self.scope.bind(name.name, Item::Type(TypeEntry { span: name.span, ..entry }));
    }

    /// Rule 19.
    pub(super) fn abstype(&mut self, datatypes: &ast::Datatypes, body: &'a [ast::Dec]) {
        let start = self.scope.mark();
        let tycons = self.datatypes(datatypes);
        let end = self.scope.mark();
        let abbreviations: Vec<_> = (datatypes.withtype.iter())
            .filter_map(|bind| Some((bind.name, self.lookup_tycon(&bind.name.into())?)))
            .collect();
        let first_var = self.program.vars.next_key();
        self.decs(body);
        let declared = self.scope.take(end);
        self.scope.pop_to(start);
        for (bind, tycon) in datatypes.binds.iter().zip(tycons) {
            let info = &mut self.types.tycons[tycon];
            info.had_equality =
                std::mem::replace(&mut info.equality, Equality::Never) != Equality::Never;
            self.bind_tycon(bind.name, tycon);
        }
        for binding in &declared {
            if let Binding::Name(_, Item::Value(value)) = binding
                && matches!(value.target, Target::Var(var) if var >= first_var)
            {
                self.types.keep_abstype_equality(value.scheme);
            }
        }
        abbreviations.into_iter().for_each(|(name, tycon)| self.bind_tycon(name, tycon));
        self.scope.extend(declared);
    }

    pub(super) fn exceptions(&mut self, binds: &[ast::ExnBind]) {
        let values: Vec<(Symbol, Value)> = (binds.iter())
            .filter_map(|bind| match bind {
                ast::ExnBind::New(bind) => {
                    let (name, (arg, value)) = (bind.name.name, self.exception(bind));
                    let con = self.program.cons.push(ConData { name, tycon: TyCon::EXN, arg });
                    self.decls.push(Decl::Exception(con));
                    Some((name, Value { target: Target::Con(con), ..value }))
                }
                ast::ExnBind::Alias(name, original) => {
                    Some((name.name, self.lookup_exception(original)?))
                }
            })
            .collect();
        for (name, value) in values {
            self.scope.bind(name, Item::Value(value));
        }
    }

    /// The type of an exception's argument, and the exception as a signature would specify it.
    pub(super) fn exception(&mut self, bind: &ast::ConBind) -> (Option<Ty>, Value) {
        let arg = bind.argument.as_ref().map(|ty| self.ty(ty));
        let scheme = arg.map_or(self.types.exn, |arg| self.types.func(arg, self.types.exn));
        let span = bind.name.span;
        (arg, Value { scheme, status: Status::Exception, target: Target::Specified, span })
    }

    fn lookup_exception(&mut self, id: &LongId) -> Option<Value> {
        let value = self.lookup_value(id)?;
        if value.status != Status::Exception {
            self.report(
                Diagnostic::error(Code("not-an-exception"), format!("`{id}` is not an exception"))
                    .primary(id.span, "only an exception can be given another name")
                    .secondary(value.span, "declared here"),
            );
        }
        Some(value)
    }
}

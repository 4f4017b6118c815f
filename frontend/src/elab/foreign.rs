//! `_prim`, and the forms that reach C.

use weft_cps::ir::ImportMode;

use super::Elaborator;
use super::types::{Head, Node, class_of};
use crate::ast::{self, ForeignKind};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::typed::{ExprKind, Foreign, Intrinsic, Ty, TyCon};

impl Elaborator<'_> {
    pub(super) fn foreign(&mut self, foreign: &ast::Foreign, span: Span) -> (ExprKind, Ty) {
        let ty = self.ty(&foreign.ty);
        let mode = self.attributes(foreign);
        let symbol = foreign.name.clone();
        let name = symbol.clone().unwrap_or_default();
        let kind = match foreign.kind {
            ForeignKind::Prim => Intrinsic::from_name(&name)
                .map(ExprKind::Intrinsic)
                .ok_or_else(|| format!("there is no primitive called `{name}`")),
            ForeignKind::Export => Err("weft does not support `_export`".into()),
            ForeignKind::Import => Ok(Foreign::Import { symbol, mode }.into()),
            ForeignKind::Address => Ok(Foreign::Address(name).into()),
            ForeignKind::Symbol => Ok(Foreign::Symbol(symbol).into()),
        };
        // The libraries also pass ML values to the runtime. A functor's types are not known yet.
        if !self.context.in_library
            && !self.types.birthplace.formal
            && let Err(problem) = self.check_foreign_type(foreign, ty, mode)
        {
            self.report(
                Diagnostic::error(Code("foreign-type"), "this type cannot cross to C")
                    .primary(foreign.ty.span, problem),
            );
        }
        let kind = kind.unwrap_or_else(|message| {
            self.report(Diagnostic::error(Code("foreign-form"), message).primary(span, ""));
            ExprKind::Var(self.placeholder)
        });
        (kind, ty)
    }

    fn attributes(&mut self, foreign: &ast::Foreign) -> ImportMode {
        let mut mode = ImportMode::Plain;
        for attribute in &foreign.attributes {
            let is_import = foreign.kind == ForeignKind::Import;
            match attribute.name.as_str() {
                "private" | "public" | "external" => {}
                "impure" | "cdecl" | "stdcall" | "reentrant" if is_import => {}
                "pure" if is_import => mode = ImportMode::Pure,
                "blocking" if is_import => mode = ImportMode::Blocking,
                "collects" if is_import && self.context.in_library => mode = ImportMode::Collects,
                name => self.report(
                    Diagnostic::error(
                        Code("foreign-form"),
                        format!("unsupported attribute `{name}`"),
                    )
                    .primary(attribute.span, "not an attribute of this form"),
                ),
            }
        }
        mode
    }

    fn check_foreign_type(
        &mut self,
        foreign: &ast::Foreign,
        ty: Ty,
        mode: ImportMode,
    ) -> Result<(), String> {
        match (foreign.kind, &foreign.name) {
            (ForeignKind::Prim | ForeignKind::Export, _) => Ok(()),
            (ForeignKind::Address, _) => self.check_pointer(ty),
            (ForeignKind::Import, Some(_)) => self.check_c_function(ty, mode),
            (ForeignKind::Import, None) => {
                let (pointer, function) = self.c_arrow(ty)?;
                self.check_pointer(pointer)?;
                self.check_c_function(function, mode)
            }
            (ForeignKind::Symbol, name) => self.check_c_variable(ty, name.is_none()),
        }
    }

    fn c_arrow(&mut self, ty: Ty) -> Result<(Ty, Ty), String> {
        match self.types.representation(ty) {
            Node::App(Head::Func, parts) => {
                Ok((self.types.part(parts, 0), self.types.part(parts, 1)))
            }
            _ => Err(format!("`{}` is not a function type", self.types.show(ty))),
        }
    }

    /// The components of a tuple, or else the type itself.
    fn c_arguments(&mut self, ty: Ty) -> Vec<Ty> {
        match self.types.representation(ty) {
            Node::App(Head::Record(labels), parts)
                if labels == self.types.tuple_labels(parts.len()) =>
            {
                self.types.parts(parts).to_vec()
            }
            _ => vec![ty],
        }
    }

    fn check_c_function(&mut self, ty: Ty, mode: ImportMode) -> Result<(), String> {
        let (param, result) = self.c_arrow(ty)?;
        for argument in self.c_arguments(param) {
            let scalar = match self.types.representation(argument) {
                Node::App(Head::Con(TyCon::REF | TyCon::ARRAY | TyCon::VECTOR), element)
                    if mode != ImportMode::Blocking =>
                {
                    self.types.part(element, 0)
                }
                _ => argument,
            };
            self.check_scalar(scalar)?;
        }
        if self.c_arguments(result).is_empty() { Ok(()) } else { self.check_scalar(result) }
    }

    fn check_c_variable(&mut self, ty: Ty, indirect: bool) -> Result<(), String> {
        let shape = match indirect {
            true => "expected `(pointer -> t) * (pointer * t -> unit)`",
            false => "expected `(unit -> t) * (t -> unit)`",
        };
        let [getter, setter] = self.c_arguments(ty)[..] else { return Err(shape.into()) };
        let ((place, value), (stored, result)) = (self.c_arrow(getter)?, self.c_arrow(setter)?);
        self.check_scalar(value)?;
        let expected = if indirect {
            self.check_pointer(place)?;
            [(stored, self.types.tuple(&[place, value])), (result, self.types.unit)].to_vec()
        } else {
            [(stored, value), (place, self.types.unit), (result, self.types.unit)].to_vec()
        };
        expected.into_iter().try_for_each(|(a, b)| self.types.unify(a, b)).map_err(|_| shape.into())
    }

    fn check_pointer(&mut self, ty: Ty) -> Result<(), String> {
        match self.types.representation(ty) {
            Node::App(Head::Con(tycon), _) if tycon == TyCon::word(64) => Ok(()),
            _ => Err(format!("`{}` is not a pointer", self.types.show(ty))),
        }
    }

    fn check_scalar(&mut self, ty: Ty) -> Result<(), String> {
        let is_scalar = match self.types.representation(ty) {
            Node::App(Head::Con(TyCon::BOOL), _) | Node::Error => true,
            Node::App(Head::Con(tycon), _) => {
                matches!(class_of(tycon), Some((_, Some(8 | 16 | 32 | 64))))
            }
            _ => false,
        };
        if is_scalar { Ok(()) } else { Err(format!("C has no type for `{}`", self.types.show(ty))) }
    }
}

impl From<Foreign> for ExprKind {
    fn from(foreign: Foreign) -> Self {
        ExprKind::Foreign(Box::new(foreign))
    }
}

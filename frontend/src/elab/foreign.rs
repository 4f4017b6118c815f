//! `_prim`, and the forms that reach C.

use weft_cps::ir::ImportMode;

use super::Elaborator;
use super::types::{Class, Head, Node, class_of};
use crate::ast::{self, ForeignKind};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::typed::{CType, Defined, Definition, ExprKind, Foreign, Intrinsic, Literal, Ty, TyCon};

impl Elaborator<'_> {
    pub(super) fn foreign(&mut self, foreign: &ast::Foreign, span: Span) -> (ExprKind, Ty) {
        let ty = self.ty(&foreign.ty);
        let mode = self.attributes(foreign);
        let symbol = foreign.name.clone();
        let name = symbol.clone().unwrap_or_default();
        // The libraries also pass ML values to the runtime. A functor's types are not known yet.
        let is_checked = !self.context.in_library && !self.types.birthplace.formal;
        let defined = is_checked.then(|| self.check_foreign_type(foreign, ty)).transpose();
        let defined = defined.unwrap_or_else(|problem| {
            let error = Diagnostic::error(Code("foreign-type"), "this type cannot cross to C");
            self.report(error.primary(foreign.ty.span, problem));
            None
        });
        // Only a pinned object can come back from C.
        let gives_object =
            is_checked && foreign.kind == ForeignKind::Import && self.gives_object(ty);
        let mode = if gives_object { ImportMode::Blocking } else { mode };
        let index = defined.flatten().map(|kind| self.define_for_c(foreign, kind)).transpose();
        let kind = index.and_then(|index| match foreign.kind {
            ForeignKind::Prim => Intrinsic::from_name(&name)
                .map(ExprKind::Intrinsic)
                .ok_or_else(|| format!("there is no primitive called `{name}`")),
            ForeignKind::Export => Ok(self.export(index, ty, span)),
            ForeignKind::Import => Ok(Foreign::Import { symbol, mode }.into()),
            ForeignKind::Address => Ok(Foreign::Address(name).into()),
            ForeignKind::Symbol => Ok(Foreign::Symbol(symbol).into()),
        });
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
                "impure" | "cdecl" | "stdcall" if is_import => {}
                "alloc" if foreign.kind == ForeignKind::Symbol && foreign.name.is_some() => {}
                "pure" if is_import && mode == ImportMode::Blocking => {}
                "pure" if is_import => mode = ImportMode::Pure,
                "blocking" | "reentrant" if is_import => mode = ImportMode::Blocking,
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

    /// Adds to the program's interface, and gives the index there.
    fn define_for_c(&mut self, foreign: &ast::Foreign, kind: Defined) -> Result<usize, String> {
        let name = foreign.name.clone().unwrap_or_default();
        let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_';
        if !name.chars().all(is_plain) || name.starts_with(|c: char| c.is_ascii_digit()) {
            return Err(format!("`{name}` is not a C identifier"));
        } else if name == "main" {
            return Err("`main` is where an executable starts; choose another name".into());
        }
        let definition = Definition { name, is_private: has(foreign, "private"), kind };
        let definitions = &mut self.program.interface.definitions;
        match definitions.iter().position(|earlier| earlier.name == definition.name) {
            Some(index) if definitions[index] == definition => Ok(index),
            Some(_) => {
                Err(format!("`{}` is already defined for C in another way", definition.name))
            }
            None => {
                definitions.push(definition);
                Ok(definitions.len() - 1)
            }
        }
    }

    /// An `_export` has no index in code that never runs.
    fn export(&mut self, index: Option<usize>, ty: Ty, span: Span) -> ExprKind {
        let (Some(index), Some(export)) = (index, self.internal_value("WeftCalls", "export"))
        else {
            return ExprKind::Var(self.placeholder);
        };
        let (export, export_ty) = self.use_value(export, span);
        let index_ty = self.types.con(TyCon::int(64), &[]);
        let (function, _) = self.c_arrow(ty).expect("the type has been checked");
        let (param, result) = self.c_arrow(function).expect("the type has been checked");
        // Spelt out, since the type as written may hide its arrows.
        let function = self.types.func(param, result);
        let setter = self.types.func(function, self.types.unit);
        let wanted = self.types.func(index_ty, setter);
        assert!(self.types.unify(export_ty, wanted).is_ok(), "`export` takes any function");
        let index = ExprKind::Literal(Literal::Int(index.into()));
        ExprKind::Apply(export, self.program.add_expr(index, index_ty, span))
    }

    /// Gives what the form defines for C, if anything.
    fn check_foreign_type(
        &mut self,
        foreign: &ast::Foreign,
        ty: Ty,
    ) -> Result<Option<Defined>, String> {
        match (foreign.kind, &foreign.name) {
            (ForeignKind::Prim, _) => {}
            (ForeignKind::Address, _) => self.check_pointer(ty)?,
            (ForeignKind::Import, Some(_)) => self.check_import(ty)?,
            (ForeignKind::Import, None) => {
                let (pointer, function) = self.c_arrow(ty)?;
                self.check_pointer(pointer)?;
                self.check_import(function)?;
            }
            (ForeignKind::Export, _) => return self.check_export(ty).map(Some),
            (ForeignKind::Symbol, name) => {
                let value = self.check_c_variable(ty, name.is_none())?;
                return Ok(has(foreign, "alloc").then_some(Defined::Variable(value)));
            }
        }
        Ok(None)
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

    fn check_import(&mut self, ty: Ty) -> Result<(), String> {
        let (param, result) = self.c_arrow(ty)?;
        self.c_parameters(param)?;
        if self.c_arguments(result).is_empty() { Ok(()) } else { self.c_value(result).map(drop) }
    }

    fn gives_object(&mut self, mut ty: Ty) -> bool {
        while let Ok((_, result)) = self.c_arrow(ty) {
            ty = result;
        }
        self.c_value(ty) == Ok(CType::Object)
    }

    fn check_export(&mut self, ty: Ty) -> Result<Defined, String> {
        let shape = || "expected `(arguments -> result) -> unit`".to_owned();
        let (function, nothing) = self.c_arrow(ty).map_err(|_| shape())?;
        let (param, result) = self.c_arrow(function).map_err(|_| shape())?;
        if !self.c_arguments(nothing).is_empty() {
            return Err(shape());
        }
        let has_result = !self.c_arguments(result).is_empty();
        let result = has_result.then(|| self.c_value(result)).transpose()?;
        Ok(Defined::Function { params: self.c_parameters(param)?, result })
    }

    fn c_parameters(&mut self, param: Ty) -> Result<Vec<CType>, String> {
        self.c_arguments(param).into_iter().map(|argument| self.c_value(argument)).collect()
    }

    fn c_value(&mut self, ty: Ty) -> Result<CType, String> {
        match self.types.representation(ty) {
            Node::App(Head::Con(TyCon::REF | TyCon::ARRAY | TyCon::VECTOR), element) => {
                self.c_scalar(self.types.part(element, 0)).map(|_| CType::Object)
            }
            _ => self.c_scalar(ty),
        }
    }

    fn check_c_variable(&mut self, ty: Ty, indirect: bool) -> Result<CType, String> {
        let shape = match indirect {
            true => "expected `(pointer -> t) * (pointer * t -> unit)`",
            false => "expected `(unit -> t) * (t -> unit)`",
        };
        let [getter, setter] = self.c_arguments(ty)[..] else { return Err(shape.into()) };
        let ((place, value), (stored, result)) = (self.c_arrow(getter)?, self.c_arrow(setter)?);
        let scalar = self.c_scalar(value)?;
        let expected = if indirect {
            self.check_pointer(place)?;
            [(stored, self.types.tuple(&[place, value])), (result, self.types.unit)].to_vec()
        } else {
            [(stored, value), (place, self.types.unit), (result, self.types.unit)].to_vec()
        };
        let agrees = expected.into_iter().all(|(a, b)| self.types.unify(a, b).is_ok());
        if agrees { Ok(scalar) } else { Err(shape.into()) }
    }

    fn check_pointer(&mut self, ty: Ty) -> Result<(), String> {
        match self.types.representation(ty) {
            Node::App(Head::Con(tycon), _) if tycon == TyCon::word(64) => Ok(()),
            _ => Err(format!("`{}` is not a pointer", self.types.show(ty))),
        }
    }

    fn c_scalar(&mut self, ty: Ty) -> Result<CType, String> {
        let class = match self.types.representation(ty) {
            Node::App(Head::Con(TyCon::BOOL), _) | Node::Error => return Ok(CType::Bool),
            Node::App(Head::Con(tycon), _) => class_of(tycon),
            _ => None,
        };
        Ok(match class {
            Some((Class::WORD, Some(64))) if self.types.is_opaque_in_library(ty) => CType::Pointer,
            Some((class, Some(bits @ (8 | 16 | 32 | 64)))) => match class {
                Class::INT => CType::Int(bits),
                Class::WORD => CType::Word(bits),
                Class::CHAR => CType::Char(bits),
                _ => CType::Real(bits),
            },
            _ => return Err(format!("C has no type for `{}`", self.types.show(ty))),
        })
    }
}

fn has(foreign: &ast::Foreign, attribute: &str) -> bool {
    foreign.attributes.iter().any(|found| found.name.as_str() == attribute)
}

impl From<Foreign> for ExprKind {
    fn from(foreign: Foreign) -> Self {
        ExprKind::Foreign(Box::new(foreign))
    }
}

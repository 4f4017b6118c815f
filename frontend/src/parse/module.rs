//! Structures, signatures and functors.

use super::dec::Level;
use super::{Parse, Parser, SYNTAX};
use crate::annotations::Extension;
use crate::ast::{
    FunctorBind, Ident, LongId, SigBind, SigExp, SigExpKind, Spec, SpecKind, StrBind, StrExp,
    StrExpKind, TypeDesc, WhereType,
};
use crate::diagnostic::Diagnostic;
use crate::lex::TokenKind as T;

impl Parser<'_> {
    /// The names of modules are alphanumeric.
    fn at_module_name(&self) -> bool {
        self.at_long_id() && self.token.name.as_str().starts_with(char::is_alphabetic)
    }

    fn module_name(&mut self, what: &str) -> Parse<Ident> {
        if self.at_module_name() { self.ident(what) } else { Err(self.expected_name(what)) }
    }

    pub(super) fn long_strid(&mut self) -> Parse<LongId> {
        let what = "the name of a structure";
        if self.at_module_name() { self.long_id(what) } else { Err(self.expected(what)) }
    }

    pub(super) fn structure_binds(&mut self) -> Parse<Vec<StrBind>> {
        let binds = self.separated(T::And, |parser| {
            let name = parser.module_name("a name for the structure")?;
            Ok(StrBind { name, body: parser.module_body()? })
        })?;
        self.check_distinct("structure", binds.iter().map(|bind| bind.name));
        Ok(binds)
    }

    pub(super) fn signature_binds(&mut self) -> Parse<Vec<SigBind>> {
        let binds = self.separated(T::And, |parser| {
            let name = parser.module_name("a name for the signature")?;
            parser.expect(T::Equal)?;
            Ok(SigBind { name, sig: parser.sig_exp()? })
        })?;
        self.check_distinct("signature", binds.iter().map(|bind| bind.name));
        Ok(binds)
    }

    pub(super) fn functor_binds(&mut self) -> Parse<Vec<FunctorBind>> {
        let binds = self.separated(T::And, Self::functor_bind)?;
        self.check_distinct("functor", binds.iter().map(|bind| bind.name));
        Ok(binds)
    }

    fn functor_bind(&mut self) -> Parse<FunctorBind> {
        let name = self.module_name("a name for the functor")?;
        let (opener, start) = (self.position, self.token.span);
        self.expect(T::LeftParen)?;
        let (param, param_sig) = if self.at(T::Id) {
            let (param, sig) = self.structure_desc()?;
            (Some(param), sig)
        } else {
            let kind = SigExpKind::Sig(self.specs()?);
            (None, SigExp { kind, span: start.to(self.token.span) })
        };
        self.expect_for(T::RightParen, opener)?;
        Ok(FunctorBind { name, param, param_sig, body: self.module_body()? })
    }

    /// `: sig = body`, where the signature is optional.
    fn module_body(&mut self) -> Parse<StrExp> {
        let ascription = self.ascription()?;
        self.expect(T::Equal)?;
        let body = self.str_exp()?;
        let Some((sig, opaque)) = ascription else { return Ok(body) };
        let span = self.span_from(sig.span);
        Ok(StrExp { kind: StrExpKind::Ascribe { body: Box::new(body), sig, opaque }, span })
    }

    /// A signature, and whether it is opaque.
    fn ascription(&mut self) -> Parse<Option<(Box<SigExp>, bool)>> {
        let opaque = self.eat(T::Seal);
        if !opaque && !self.eat(T::Colon) {
            return Ok(None);
        }
        Ok(Some((Box::new(self.sig_exp()?), opaque)))
    }

    fn str_exp(&mut self) -> Parse<StrExp> {
        self.nested(|parser| {
            let start = parser.token.span;
            let kind = parser.scoped(Self::atomic_str_exp)?;
            let mut exp = StrExp { kind, span: parser.span_from(start) };
            while let Some((sig, opaque)) = parser.ascription()? {
                parser.deepen()?;
                let kind = StrExpKind::Ascribe { body: Box::new(exp), sig, opaque };
                exp = StrExp { kind, span: parser.span_from(start) };
            }
            Ok(exp)
        })
    }

    fn atomic_str_exp(&mut self) -> Parse<StrExpKind> {
        let opener = self.position;
        let kind = if self.eat(T::Struct) {
            StrExpKind::Struct(self.decs(Level::Structure)?)
        } else if self.eat(T::Let) {
            let decs = self.decs(Level::Structure)?;
            self.expect_for(T::In, opener)?;
            StrExpKind::Let(decs, Box::new(self.str_exp()?))
        } else if self.at(T::Id) && self.peek(1).kind == T::LeftParen {
            let functor = self.module_name("the name of a functor")?;
            return Ok(StrExpKind::App(functor, Box::new(self.functor_argument()?)));
        } else if self.at_long_id() {
            return Ok(StrExpKind::Id(self.long_strid()?));
        } else {
            return Err(self.expected("a structure"));
        };
        self.expect_for(T::End, opener)?;
        Ok(kind)
    }

    fn functor_argument(&mut self) -> Parse<StrExp> {
        let opener = self.position;
        let start = self.bump().span;
        let argument = if matches!(self.token.kind, T::Id | T::LongId | T::Struct | T::Let) {
            self.str_exp()?
        } else {
            let kind = StrExpKind::Struct(self.decs(Level::Structure)?);
            StrExp { kind, span: start.to(self.token.span) }
        };
        self.expect_for(T::RightParen, opener)?;
        Ok(argument)
    }

    fn sig_exp(&mut self) -> Parse<SigExp> {
        let (opener, start) = (self.position, self.token.span);
        let kind = if self.eat(T::Sig) {
            let specs = self.nested(Self::specs)?;
            self.expect_for(T::End, opener)?;
            SigExpKind::Sig(specs)
        } else if self.at(T::Id) {
            SigExpKind::Id(self.module_name("a signature")?)
        } else {
            return Err(self.expected("a signature"));
        };
        let base = SigExp { kind, span: self.span_from(start) };
        let mut realisations = Vec::new();
        while self.at(T::Where)
            || !realisations.is_empty() && self.at(T::And) && self.peek(1).kind == T::Type
        {
            self.bump();
            self.expect(T::Type)?;
            let (tyvars, name) = (self.tyvars()?, self.long_tycon()?);
            self.expect(T::Equal)?;
            realisations.push(WhereType { tyvars, name, ty: self.ty()? });
        }
        if realisations.is_empty() {
            return Ok(base);
        }
        let kind = SigExpKind::Where(Box::new(base), realisations);
        Ok(SigExp { kind, span: self.span_from(start) })
    }

    fn specs(&mut self) -> Parse<Vec<Spec>> {
        let mut specs = Vec::new();
        loop {
            while self.eat(T::Semicolon) {}
            let (checkpoint, start) = (self.checkpoint(), self.token.span);
            match self.spec() {
                Ok(Some(kind)) => specs.push(Spec { kind, span: self.span_from(start) }),
                Ok(None) => return Ok(specs),
                Err(_) => self.recover(checkpoint)?,
            }
        }
    }

    /// Gives `None` if no specification starts here.
    fn spec(&mut self) -> Parse<Option<SpecKind>> {
        let rest: fn(&mut Self) -> Parse<SpecKind> = match self.token.kind {
            T::Val => Self::val_spec,
            T::Type => |parser| parser.type_descs(true).map(SpecKind::Type),
            T::Eqtype => |parser| parser.type_descs(false).map(SpecKind::Eqtype),
            T::Datatype => |parser| match parser.replication()? {
                Some((name, original)) => Ok(SpecKind::Replicate(name, original)),
                None => parser.datatypes(Some(Extension::SigWithtype)).map(SpecKind::Datatype),
            },
            T::Exception => |parser| {
                let descs = parser.separated(T::And, |parser| {
                    parser.refuse_op();
                    parser.con_bind()
                })?;
                parser.check_distinct("exception", descs.iter().map(|desc| desc.name));
                Ok(SpecKind::Exception(descs))
            },
            T::Structure => |parser| {
                let descs = parser.separated(T::And, Self::structure_desc)?;
                parser.check_distinct("structure", descs.iter().map(|desc| desc.0));
                Ok(SpecKind::Structure(descs))
            },
            T::Include => Self::include_spec,
            T::Sharing => Self::sharing_spec,
            _ => return Ok(None),
        };
        self.bump();
        rest(self).map(Some)
    }

    fn refuse_op(&mut self) {
        if self.eat(T::Op) {
            let error = Diagnostic::error(SYNTAX, "a specification does not take `op`");
            self.report(error.primary(self.previous().span, "remove this"));
        }
    }

    fn val_spec(&mut self) -> Parse<SpecKind> {
        let descs = self.separated(T::And, |parser| {
            parser.refuse_op();
            let name = parser.ident("a name for the value")?;
            parser.check_value_name(name);
            parser.expect(T::Colon)?;
            Ok((name, parser.ty()?))
        })?;
        self.check_distinct("value", descs.iter().map(|desc| desc.0));
        Ok(SpecKind::Val(descs))
    }

    fn type_descs(&mut self, may_define: bool) -> Parse<Vec<TypeDesc>> {
        // The first description decides whether all have definitions.
        let mut defined = None;
        let descs = self.separated(T::And, |parser| {
            let (tyvars, name) = (parser.tyvars()?, parser.tycon()?);
            let mut definition = None;
            if *defined.get_or_insert(may_define && parser.at(T::Equal)) {
                parser.expect(T::Equal)?;
                definition = Some(parser.ty()?);
            }
            Ok(TypeDesc { tyvars, name, definition })
        })?;
        self.check_distinct("type", descs.iter().map(|desc| desc.name));
        Ok(descs)
    }

    fn structure_desc(&mut self) -> Parse<(Ident, SigExp)> {
        let name = self.module_name("a name for the structure")?;
        self.expect(T::Colon)?;
        Ok((name, self.sig_exp()?))
    }

    fn include_spec(&mut self) -> Parse<SpecKind> {
        let mut sigs = vec![self.sig_exp()?];
        while self.at(T::Id) && matches!(sigs[0].kind, SigExpKind::Id(_)) {
            let name = self.module_name("a signature")?;
            sigs.push(SigExp { kind: SigExpKind::Id(name), span: name.span });
        }
        Ok(SpecKind::Include(sigs))
    }

    fn sharing_spec(&mut self) -> Parse<SpecKind> {
        let of_types = self.eat(T::Type);
        let name = if of_types { Self::long_tycon } else { Self::long_strid };
        let names = self.separated(T::Equal, name)?;
        match names.len() {
            1 => Err(self.missing(T::Equal)),
            _ if of_types => Ok(SpecKind::SharingType(names)),
            _ => Ok(SpecKind::SharingStructure(names)),
        }
    }
}

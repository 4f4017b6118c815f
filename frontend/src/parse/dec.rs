//! Declarations.

use super::errors::SYNTAX;
use super::{Parse, Parser};
use crate::annotations::Extension;
use crate::ast::{
    ConBind, DataBind, Datatypes, Dec, DecKind, ExnBind, Ident, Literal, LongId, Overload,
    TypeBind, ValBind,
};
use crate::diagnostic::Diagnostic;
use crate::lex::TokenKind as T;

/// Where a declaration stands. Each level admits what those before it do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Core,
    Structure,
    Top,
}

impl Parser<'_> {
    /// Any number of declarations. At the top level they end at a semicolon.
    pub(super) fn decs(&mut self, level: Level) -> Parse<Vec<Dec>> {
        let mut decs = Vec::new();
        loop {
            while level != Level::Top && self.eat(T::Semicolon) {}
            if !self.at_dec() || self.ends_unclosed_block(level) {
                return Ok(decs);
            }
            let checkpoint = self.checkpoint();
            let start = self.token.span;
            match self.nested(|parser| parser.dec(level)) {
                Ok(kind) => decs.extend(kind.map(|kind| Dec { kind, span: self.span_from(start) })),
                Err(_) => self.recover(checkpoint)?,
            }
        }
    }

    fn at_dec(&self) -> bool {
        match self.token.kind {
            T::Eqtype | T::Include | T::Sharing => false,
            T::Underscore => self.underscored_word() == Some("overload"),
            kind => kind == T::Do || kind.starts_declaration(),
        }
    }

    /// The level that the declaration at the current token needs.
    fn level_needed(&self) -> Level {
        match self.token.kind {
            T::Signature | T::Functor => Level::Top,
            T::Structure => Level::Structure,
            _ => Level::Core,
        }
    }

    /// A module that is out of place but not indented more likely follows a missing `end`.
    fn ends_unclosed_block(&self, level: Level) -> bool {
        self.level_needed() > level && self.column(self.token) == 0
    }

    /// Gives `None` for a fixity declaration.
    fn dec(&mut self, level: Level) -> Parse<Option<DecKind>> {
        if self.level_needed() > level {
            self.misplaced_module();
        }
        if matches!(self.token.kind, T::Infix | T::Infixr | T::Nonfix) {
            return self.fixity_dec().map(|()| None);
        }
        let opener = self.position;
        let keyword = self.bump();
        Ok(Some(match keyword.kind {
            T::Val => DecKind::Val { tyvars: self.tyvars()?, binds: self.val_binds()? },
            T::Pval => self.pval()?,
            T::Fun => {
                let tyvars = self.tyvars()?;
                DecKind::Fun { tyvars, binds: self.separated(T::And, Self::fun_bind)? }
            }
            T::Type => {
                let binds = self.separated(T::And, Self::type_bind)?;
                self.check_distinct("type", binds.iter().map(|bind| bind.name));
                DecKind::Type(binds)
            }
            T::Datatype => match self.replication()? {
                Some((name, original)) => DecKind::Replicate(name, original),
                None => DecKind::Datatype(self.datatypes(None)?),
            },
            T::Abstype => {
                let datatypes = self.datatypes(None)?;
                self.expect_for(T::With, opener)?;
                let decs = self.decs(Level::Core)?;
                self.expect_for(T::End, opener)?;
                DecKind::Abstype(datatypes, decs)
            }
            T::Exception => DecKind::Exception(self.exception_binds()?),
            T::Local => self.local_dec(opener, level.min(Level::Structure))?,
            T::Open => {
                let mut structures = vec![self.long_strid()?];
                while self.at_long_id() {
                    structures.push(self.long_strid()?);
                }
                DecKind::Open(structures)
            }
            T::Do => {
                self.require(Extension::DoDecls, keyword.span);
                DecKind::Do(self.exp()?)
            }
            T::Structure => DecKind::Structure(self.structure_binds()?),
            T::Signature => DecKind::Signature(self.signature_binds()?),
            T::Functor => DecKind::Functor(self.functor_binds()?),
            _ => {
                let word = self.bump();
                self.require(Extension::Overload, keyword.span.to(word.span));
                DecKind::Overload(Box::new(self.overload()?))
            }
        }))
    }

    fn misplaced_module(&mut self) {
        let keyword = self.token.kind.text();
        let place = match self.token.kind {
            T::Structure => "inside an expression or an `abstype`",
            _ => "anywhere but at the top level of a file",
        };
        let message = format!("a {keyword} cannot be declared {place}");
        self.report(Diagnostic::error(SYNTAX, message).primary(self.token.span, ""));
    }

    fn local_dec(&mut self, opener: usize, level: Level) -> Parse<DecKind> {
        let (kind, exported) = self.scoped(|parser| {
            let hidden = parser.decs(level)?;
            parser.expect_for(T::In, opener)?;
            let mark = parser.fixities.mark();
            let shown = parser.decs(level)?;
            parser.expect_for(T::End, opener)?;
            Ok((DecKind::Local(hidden, shown), parser.fixities.declared_since(mark)))
        })?;
        for (name, fixity) in exported {
            self.fixities.declare(name, fixity);
        }
        Ok(kind)
    }

    fn val_binds(&mut self) -> Parse<Vec<ValBind>> {
        let mut recursive = false;
        self.separated(T::And, |parser| {
            while parser.eat(T::Rec) {
                recursive = true;
            }
            let pat = parser.pat()?;
            parser.expect(T::Equal)?;
            let exp = parser.exp()?;
            if recursive {
                parser.check_recursive_value(&exp);
            }
            Ok(ValBind { recursive, pat, exp })
        })
    }

    fn type_bind(&mut self) -> Parse<TypeBind> {
        let (tyvars, name) = (self.tyvars()?, self.tycon()?);
        self.expect(T::Equal)?;
        Ok(TypeBind { tyvars, name, ty: self.ty()? })
    }

    /// `name = datatype original`, if it is there.
    pub(super) fn replication(&mut self) -> Parse<Option<(Ident, LongId)>> {
        if self.peek(1).kind != T::Equal || self.peek(2).kind != T::Datatype {
            return Ok(None);
        }
        let name = self.tycon()?;
        self.bump();
        self.bump();
        Ok(Some((name, self.long_tycon()?)))
    }

    /// `withtype_needs` is the extension without which there may be no `withtype` here.
    pub(super) fn datatypes(&mut self, withtype_needs: Option<Extension>) -> Parse<Datatypes> {
        let binds = self.separated(T::And, |parser| {
            let (tyvars, name) = (parser.tyvars()?, parser.tycon()?);
            parser.expect(T::Equal)?;
            parser.optional_bar();
            Ok(DataBind { tyvars, name, constructors: parser.separated(T::Bar, Self::con_bind)? })
        })?;
        let mut withtype = Vec::new();
        if self.eat(T::Withtype) {
            if let Some(extension) = withtype_needs {
                self.require(extension, self.previous().span);
            }
            withtype = self.separated(T::And, Self::type_bind)?;
        }
        let names = binds.iter().map(|bind| bind.name).chain(withtype.iter().map(|bind| bind.name));
        self.check_distinct("type", names);
        let constructors = binds.iter().flat_map(|bind| &bind.constructors);
        self.check_distinct("constructor", constructors.map(|constructor| constructor.name));
        Ok(Datatypes { binds, withtype })
    }

    pub(super) fn con_bind(&mut self) -> Parse<ConBind> {
        self.eat(T::Op);
        let name = self.ident("a name for the constructor")?;
        self.check_constructor_name(name);
        let argument = if self.eat(T::Of) { Some(self.ty()?) } else { None };
        if argument.is_none() && self.at_argument_without_of() {
            return Err(self.missing_of(name));
        }
        Ok(ConBind { name, argument })
    }

    fn at_argument_without_of(&self) -> bool {
        matches!(self.token.kind, T::Id | T::LongId | T::TyVar | T::LeftParen | T::LeftBrace)
            && self.continues_line()
    }

    fn exception_binds(&mut self) -> Parse<Vec<ExnBind>> {
        let binds = self.separated(T::And, |parser| {
            let bind = parser.con_bind()?;
            if bind.argument.is_some() || !parser.eat(T::Equal) {
                return Ok(ExnBind::New(bind));
            }
            parser.eat(T::Op);
            Ok(ExnBind::Alias(bind.name, parser.long_id("the name of an exception")?))
        })?;
        let name = |bind: &ExnBind| match bind {
            ExnBind::New(ConBind { name, .. }) | ExnBind::Alias(name, _) => *name,
        };
        self.check_distinct("exception", binds.iter().map(name));
        Ok(binds)
    }

    fn overload(&mut self) -> Parse<Overload> {
        let mut priority = None;
        if self.at(T::Literal) {
            if let Some(Literal::Int(value)) = self.literals.as_slice().first() {
                priority = u32::try_from(value).ok();
            }
            if priority.is_none() {
                return Err(self.expected("a priority or a name"));
            }
            self.literal();
        }
        let name = self.ident("a name")?;
        self.expect(T::Colon)?;
        let ty = self.ty()?;
        self.expect(T::As)?;
        let instances = self.separated(T::And, |parser| parser.long_id("the name of a value"))?;
        Ok(Overload { priority, name, ty, instances })
    }
}

//! Expressions and matches.

use std::mem;

use super::dec::Level;
use super::fixity::Infix;
use super::{Parse, Parser};
use crate::annotations::Extension;
use crate::ast::{Arm, Exp, ExpKind, Foreign, ForeignKind, Ident, Literal, Match, Parallel};
use crate::lex::{Token, TokenKind as T};
use crate::source::Span;
use crate::symbol::Symbol;

impl Parser<'_> {
    pub(super) fn at_exp(&self) -> bool {
        self.at_atomic_exp() || self.at_open_ended_exp() || self.at(T::Id)
    }

    /// These reach as far to the right as they can, so they cannot be operands.
    fn at_open_ended_exp(&self) -> bool {
        matches!(self.token.kind, T::Fn | T::Case | T::If | T::While | T::Raise)
            || matches!(self.token.kind, T::Pcase | T::Spawn)
    }

    fn at_atomic_exp(&self) -> bool {
        match self.token.kind {
            T::Literal | T::LongId | T::Op | T::Hash | T::Let => true,
            T::LeftParen | T::LeftBracket | T::LeftBrace | T::LeftTuple | T::LeftArray => true,
            T::Equal if self.equal_ends_exp => false,
            T::Id | T::Equal => self.fixity_of(self.token).is_none(),
            T::Underscore => self.foreign_kind().is_some(),
            _ => false,
        }
    }

    pub(super) fn exp(&mut self) -> Parse<Exp> {
        self.nested(|parser| {
            let start = parser.token.span;
            let exp = parser.choice()?;
            if !parser.eat(T::Handle) {
                return Ok(exp);
            }
            let kind = ExpKind::Handle(Box::new(exp), parser.arms(parser.previous())?);
            Ok(parser.finish_exp(start, kind))
        })
    }

    fn boxed_exp(&mut self) -> Parse<Box<Exp>> {
        self.exp().map(Box::new)
    }

    pub(super) fn finish_exp(&self, start: Span, kind: ExpKind) -> Exp {
        Exp { kind, span: self.span_from(start) }
    }

    pub(super) fn disjunction(&mut self) -> Parse<Exp> {
        self.connected(T::Orelse, ExpKind::Orelse, |parser| {
            parser.connected(T::Andalso, ExpKind::Andalso, Self::typed_exp)
        })
    }

    #[inline]
    fn connected(
        &mut self,
        connective: T,
        join: fn(Box<Exp>, Box<Exp>) -> ExpKind,
        operand: impl Fn(&mut Self) -> Parse<Exp>,
    ) -> Parse<Exp> {
        let start = self.token.span;
        let mut exp = operand(self)?;
        while self.eat(connective) {
            self.deepen()?;
            let kind = join(Box::new(exp), Box::new(operand(self)?));
            exp = self.finish_exp(start, kind);
        }
        Ok(exp)
    }

    fn typed_exp(&mut self) -> Parse<Exp> {
        if self.at_open_ended_exp() {
            return self.open_ended_exp();
        }
        let (start, indexes) = (self.token.span, self.bang_indexes());
        let mut exp = self.infix_chain(
            Self::application,
            |parser| {
                let ended = parser.equal_ends_exp && parser.at(T::Equal);
                let index = parser.at_index().then_some(Infix::INDEX);
                index.or_else(|| parser.fixity_of(parser.token).filter(|_| !ended))
            },
            |left, name, right, span| Exp {
                kind: match name.name {
                    Symbol::BANG if indexes => Parallel::Index(left, right).into(),
                    _ => ExpKind::Infix(Box::new(left), name, Box::new(right)),
                },
                span,
            },
        )?;
        while self.eat(T::Colon) {
            self.deepen()?;
            let kind = ExpKind::Typed(Box::new(exp), Box::new(self.ty()?));
            exp = self.finish_exp(start, kind);
        }
        Ok(exp)
    }

    fn open_ended_exp(&mut self) -> Parse<Exp> {
        let opener = self.position;
        let keyword = self.bump();
        let kind = match keyword.kind {
            T::Fn => ExpKind::Fn(self.arms(keyword)?),
            T::Raise => ExpKind::Raise(self.boxed_exp()?),
            T::Spawn => Parallel::Spawn(self.exp()?).into(),
            T::Pcase => self.pcase(opener)?,
            T::Case => {
                let subject = self.boxed_exp()?;
                self.expect_for(T::Of, opener)?;
                ExpKind::Case(subject, self.arms(keyword)?)
            }
            T::While => {
                let condition = self.boxed_exp()?;
                self.expect_for(T::Do, opener)?;
                ExpKind::While(condition, self.boxed_exp()?)
            }
            _ => {
                let condition = self.boxed_exp()?;
                self.expect_for(T::Then, opener)?;
                let consequent = self.boxed_exp()?;
                self.expect_for(T::Else, opener)?;
                ExpKind::If(condition, consequent, self.boxed_exp()?)
            }
        };
        Ok(self.finish_exp(keyword.span, kind))
    }

    fn arms(&mut self, keyword: Token) -> Parse<Match> {
        self.optional_bar();
        let arms = self.separated(T::Bar, |parser| {
            if parser.at_swallowed_clause() {
                return Err(parser.swallowed_clause(keyword));
            }
            let pat = parser.pat()?;
            let guard = parser.guard(false)?;
            parser.expect(T::FatArrow)?;
            Ok(Arm { pat, guard, body: parser.exp()? })
        })?;
        Ok(Match { arms, parenthesised: false })
    }

    /// `if condition`, if it is there.
    pub(super) fn guard(&mut self, equal_ends_it: bool) -> Parse<Option<Box<Exp>>> {
        if !self.at(T::If) {
            return Ok(None);
        }
        let keyword = self.bump();
        self.require(Extension::PatternGuards, keyword.span);
        let outer = mem::replace(&mut self.equal_ends_exp, equal_ends_it);
        let condition = self.boxed_exp();
        self.equal_ends_exp = outer;
        condition.map(Some)
    }

    fn application(&mut self) -> Parse<Exp> {
        let start = self.token.span;
        if !self.at_atomic_exp() {
            return Err(if self.at_open_ended_exp() {
                self.needs_parentheses()
            } else {
                self.expected_operand("an expression")
            });
        }
        let mut exp = self.atomic_exp()?;
        while self.at_atomic_exp() && !self.at_index() {
            self.deepen()?;
            let kind = ExpKind::App(Box::new(exp), Box::new(self.atomic_exp()?));
            exp = self.finish_exp(start, kind);
        }
        if self.at_open_ended_exp() && self.continues_line() {
            return Err(self.needs_parentheses());
        }
        Ok(exp)
    }

    fn atomic_exp(&mut self) -> Parse<Exp> {
        let start = self.token.span;
        let kind = match self.token.kind {
            T::Id | T::Equal => ExpKind::Var(self.take_ident().into()),
            T::Literal => ExpKind::Literal(self.literal()),
            T::Op if self.peek(1).kind == T::Equal => {
                self.bump();
                ExpKind::Var(self.take_ident().into())
            }
            T::Op | T::LongId => {
                self.eat(T::Op);
                ExpKind::Var(self.long_id("a name")?)
            }
            T::Hash if !self.touches(T::LeftBracket) => {
                self.bump();
                ExpKind::Selector(self.label()?)
            }
            _ => {
                let outer = mem::take(&mut self.equal_ends_exp);
                let exp = self.enclosed_exp();
                self.equal_ends_exp = outer;
                return exp;
            }
        };
        Ok(self.finish_exp(start, kind))
    }

    fn enclosed_exp(&mut self) -> Parse<Exp> {
        let start = self.token.span;
        let kind = match self.token.kind {
            T::LeftParen => return self.parenthesised_exp(),
            T::LeftBracket => ExpKind::List(self.bracketed(T::RightBracket, Self::exp)?),
            T::LeftBrace => {
                let fields = self.bracketed(T::RightBrace, Self::exp_field)?;
                self.check_labels(&fields);
                ExpKind::Record(fields)
            }
            T::Hash => {
                self.bump();
                self.require(Extension::VectorExps, start.to(self.token.span));
                ExpKind::Vector(self.bracketed(T::RightBracket, Self::exp)?)
            }
            T::LeftTuple => self.parallel_tuple()?,
            T::LeftArray => self.parallel_array()?,
            T::Let => self.scoped(Self::let_exp)?,
            _ => ExpKind::Foreign(Box::new(self.foreign()?)),
        };
        Ok(self.finish_exp(start, kind))
    }

    fn parenthesised_exp(&mut self) -> Parse<Exp> {
        let opener = self.position;
        let start = self.bump().span;
        if self.eat(T::RightParen) {
            return Ok(self.finish_exp(start, ExpKind::Tuple(Vec::new())));
        }
        let mut first = self.exp()?;
        let kind = if self.at(T::Comma) {
            ExpKind::Tuple(self.separated_after(first, T::Comma, Self::exp)?)
        } else if self.at_more_sequence(T::RightParen) {
            self.sequence_after(first, T::RightParen)?
        } else {
            self.expect_for(T::RightParen, opener)?;
            if let ExpKind::Case(_, arms) | ExpKind::Handle(_, arms) | ExpKind::Fn(arms) =
                &mut first.kind
            {
                arms.parenthesised = true;
            }
            return Ok(first);
        };
        self.expect_for(T::RightParen, opener)?;
        Ok(self.finish_exp(start, kind))
    }

    /// Takes a semicolon, and says whether there was one with an expression after it.
    fn at_more_sequence(&mut self, closer: T) -> bool {
        if !self.eat(T::Semicolon) {
            return false;
        }
        if self.at(closer) {
            self.require(Extension::OptSemicolon, self.previous().span);
        }
        !self.at(closer)
    }

    fn sequence_after(&mut self, first: Exp, closer: T) -> Parse<ExpKind> {
        let mut parts = vec![first, self.exp()?];
        while self.at_more_sequence(closer) {
            parts.push(self.exp()?);
        }
        Ok(ExpKind::Seq(parts))
    }

    fn let_exp(&mut self) -> Parse<ExpKind> {
        let opener = self.position;
        self.bump();
        let decs = self.decs(Level::Core)?;
        self.expect_for(T::In, opener)?;
        let start = self.token.span;
        let mut body = self.exp()?;
        if self.at_more_sequence(T::End) {
            let kind = self.sequence_after(body, T::End)?;
            body = self.finish_exp(start, kind);
        }
        self.expect_for(T::End, opener)?;
        Ok(ExpKind::Let(decs, Box::new(body)))
    }

    fn exp_field(&mut self) -> Parse<(Ident, Exp)> {
        let is_pun = self.at(T::Id) && matches!(self.peek(1).kind, T::Comma | T::RightBrace);
        let label = self.label()?;
        if is_pun {
            self.require(Extension::RecordPunExps, label.span);
            return Ok((label, Exp { kind: ExpKind::Var(label.into()), span: label.span }));
        }
        self.expect(T::Equal)?;
        Ok((label, self.exp()?))
    }

    /// The word of `_import` and the like. In a pattern these stay two tokens, as in SML '97.
    pub(super) fn underscored_word(&self) -> Option<&'static str> {
        (self.at(T::Underscore) && self.touches(T::Id)).then(|| self.peek(1).name.as_str())
    }

    fn foreign_kind(&self) -> Option<ForeignKind> {
        match self.underscored_word()? {
            "prim" => Some(ForeignKind::Prim),
            "import" => Some(ForeignKind::Import),
            "export" => Some(ForeignKind::Export),
            "address" => Some(ForeignKind::Address),
            "symbol" => Some(ForeignKind::Symbol),
            _ => None,
        }
    }

    fn foreign(&mut self) -> Parse<Foreign> {
        let kind = self.foreign_kind().expect("every other atomic expression was tried");
        let keyword = self.bump().span.to(self.bump().span);
        let extension = if kind == ForeignKind::Prim { Extension::Prim } else { Extension::Ffi };
        self.require(extension, keyword);
        let indirect = matches!(kind, ForeignKind::Import | ForeignKind::Symbol) && self.at(T::Id);
        let (name, mut has_colon) = match self.token.name.as_str() {
            // `*:` is one token.
            star @ ("*" | "*:") if indirect => {
                self.bump();
                (None, star == "*:")
            }
            _ => (Some(self.foreign_name()?), false),
        };
        let mut attributes = Vec::new();
        while !has_colon {
            if self.at(T::Id) {
                attributes.push(self.take_ident());
            } else {
                self.expect(T::Colon)?;
                has_colon = true;
            }
        }
        let ty = self.ty()?;
        self.expect(T::Semicolon)?;
        Ok(Foreign { kind, name, attributes, ty })
    }

    fn foreign_name(&mut self) -> Parse<String> {
        if self.at(T::Literal)
            && let Some(Literal::String(codes)) = self.literals.as_slice().first()
            && !codes.is_empty()
            && codes.iter().all(|code| (0x21..0x7f).contains(code))
        {
            let name = codes.iter().map(|&code| char::from(code as u8)).collect();
            self.literal();
            return Ok(name);
        }
        Err(self.expected("a name in quotes, in printable ASCII"))
    }
}

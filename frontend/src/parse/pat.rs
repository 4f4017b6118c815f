//! Patterns.

use super::errors::SYNTAX;
use super::{Parse, Parser};
use crate::annotations::Extension;
use crate::ast::{Ident, Literal, Pat, PatKind, Ty};
use crate::diagnostic::{Code, Diagnostic};
use crate::lex::TokenKind as T;
use crate::source::Span;

const REAL_PATTERN: Code = Code("real-pattern");

impl Parser<'_> {
    pub(super) fn pat(&mut self) -> Parse<Pat> {
        let start = self.token.span;
        let first = self.layered_pat()?;
        if !self.at(T::Bar) {
            return Ok(first);
        }
        self.require(Extension::OrPats, self.token.span);
        let alternatives = self.separated_after(first, T::Bar, Self::layered_pat)?;
        Ok(self.finish_pat(start, PatKind::Or(alternatives)))
    }

    fn finish_pat(&self, start: Span, kind: PatKind) -> Pat {
        Pat { kind, span: self.span_from(start) }
    }

    pub(super) fn layered_pat(&mut self) -> Parse<Pat> {
        self.nested(|parser| {
            let start = parser.token.span;
            let mut pat = parser.infix_chain(
                Self::applied_pat,
                |parser| parser.fixity_of(parser.token).filter(|_| parser.at(T::Id)),
                |left, name, right, span| {
                    let pair = Pat { kind: PatKind::Tuple(vec![left, right]), span };
                    Pat { kind: PatKind::App(name.into(), Box::new(pair)), span }
                },
            )?;
            loop {
                let ty = parser.type_constraint()?;
                if parser.at(T::As) {
                    return parser.as_pat(start, pat, ty);
                }
                let Some(ty) = ty else { return Ok(pat) };
                parser.deepen()?;
                pat = parser.finish_pat(start, PatKind::Typed(Box::new(pat), ty));
            }
        })
    }

    /// The rest of `variable : ty as pat`.
    fn as_pat(&mut self, start: Span, variable: Pat, ty: Option<Box<Ty>>) -> Parse<Pat> {
        let name = match &variable.kind {
            PatKind::Id(id) if variable.span.start == start.start => id.as_short(),
            _ => None,
        };
        let Some(name) = name else {
            let error = Diagnostic::error(SYNTAX, "only a variable can stand before `as`")
                .primary(self.span_from(start), "this is not a plain variable")
                .help("write `name as pattern`, in parentheses if it is part of a larger pattern");
            return Err(self.report(error));
        };
        self.bump();
        let kind = PatKind::As(name, ty, Box::new(self.layered_pat()?));
        Ok(self.finish_pat(start, kind))
    }

    pub(super) fn at_atomic_pat(&self) -> bool {
        match self.token.kind {
            T::Underscore | T::Literal | T::LongId | T::Op => true,
            T::LeftParen | T::LeftBracket | T::LeftBrace => true,
            T::Id => self.fixity_of(self.token).is_none(),
            T::Hash => self.touches(T::LeftBracket),
            _ => false,
        }
    }

    fn applied_pat(&mut self) -> Parse<Pat> {
        let start = self.token.span;
        let named = matches!(self.token.kind, T::Id | T::LongId | T::Op);
        let mut pat = self.atomic_pat()?;
        if named && self.at_atomic_pat() {
            let PatKind::Id(constructor) = &pat.kind else { unreachable!("it began with a name") };
            let kind = PatKind::App(constructor.clone(), Box::new(self.atomic_pat()?));
            pat = self.finish_pat(start, kind);
        }
        if self.at_atomic_pat() && self.continues_line() {
            return Err(self.extra_pattern(&pat));
        }
        Ok(pat)
    }

    pub(super) fn atomic_pat(&mut self) -> Parse<Pat> {
        let start = self.token.span;
        if !self.at_atomic_pat() {
            return Err(self.expected_operand("a pattern"));
        }
        let kind = match self.token.kind {
            T::Underscore => {
                self.bump();
                PatKind::Wild
            }
            T::Literal => PatKind::Literal(self.pat_literal()),
            T::LeftParen => {
                let mut components = self.bracketed(T::RightParen, Self::pat)?;
                if components.len() == 1 {
                    return Ok(components.remove(0));
                }
                PatKind::Tuple(components)
            }
            T::LeftBracket => PatKind::List(self.bracketed(T::RightBracket, Self::pat)?),
            T::LeftBrace => self.record_pat()?,
            T::Hash => {
                self.bump();
                self.require(Extension::VectorPats, start.to(self.token.span));
                PatKind::Vector(self.bracketed(T::RightBracket, Self::pat)?)
            }
            _ => {
                self.eat(T::Op);
                PatKind::Id(self.long_id("a name")?)
            }
        };
        Ok(self.finish_pat(start, kind))
    }

    fn pat_literal(&mut self) -> Literal {
        let span = self.token.span;
        let literal = self.literal();
        if matches!(literal, Literal::Real(_)) && !self.annotations.allows(Extension::Manticore) {
            let error = Diagnostic::error(REAL_PATTERN, "a real constant cannot be a pattern")
                .primary(span, "`real` does not admit equality")
                .help("bind a variable, and compare it with `Real.==` or `<`");
            self.report(error);
        }
        literal
    }

    fn record_pat(&mut self) -> Parse<PatKind> {
        let mut flexible = false;
        let rows = self.bracketed(T::RightBrace, |parser| {
            flexible = parser.eat(T::Ellipsis);
            match flexible {
                false => parser.pat_field().map(Some),
                true if parser.at(T::Comma) => Err(parser.expected("`}` after `...`")),
                true => Ok(None),
            }
        })?;
        let fields: Vec<_> = rows.into_iter().flatten().collect();
        self.check_labels(&fields);
        Ok(PatKind::Record { fields, flexible })
    }

    fn pat_field(&mut self) -> Parse<(Ident, Pat)> {
        let is_pun = self.at(T::Id) && self.peek(1).kind != T::Equal;
        let label = self.label()?;
        if !is_pun {
            self.expect(T::Equal)?;
            return Ok((label, self.pat()?));
        }
        let variable = Pat { kind: PatKind::Id(label.into()), span: label.span };
        let pat = match self.type_constraint()? {
            ty if self.eat(T::As) => {
                let kind = PatKind::As(label, ty, Box::new(self.pat()?));
                self.finish_pat(label.span, kind)
            }
            Some(ty) => self.finish_pat(label.span, PatKind::Typed(Box::new(variable), ty)),
            None => variable,
        };
        Ok((label, pat))
    }
}

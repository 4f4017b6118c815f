//! The clauses of `fun` (the Definition, appendix B).

use super::errors::SYNTAX;
use super::{Parse, Parser};
use crate::ast::{Clause, FunBind, Ident, Pat, PatKind};
use crate::diagnostic::Diagnostic;
use crate::lex::TokenKind as T;

impl Parser<'_> {
    pub(super) fn fun_bind(&mut self) -> Parse<FunBind> {
        self.optional_bar();
        let start = self.token.span;
        let (name, first) = self.clause()?;
        self.check_value_name(name);
        let mut clauses = vec![first];
        while self.eat(T::Bar) {
            let (other_name, other) = self.clause()?;
            self.check_clauses_agree((name, &clauses[0]), (other_name, &other));
            clauses.push(other);
        }
        Ok(FunBind { name, clauses, span: self.span_from(start) })
    }

    fn clause(&mut self) -> Parse<(Ident, Clause)> {
        let start = self.token.span;
        let (name, params) = self.clause_head()?;
        let mut guard = self.guard(true)?;
        let result = self.type_constraint()?;
        if guard.is_none() {
            guard = self.guard(true)?;
        }
        self.expect(T::Equal)?;
        let outer = self.function.replace(name.name);
        let body = self.exp();
        self.function = outer;
        let body = body?;
        Ok((name, Clause { params, guard, result, body, span: self.span_from(start) }))
    }

    /// `a op b`, `(a op b) c ...` or `name a ...`.
    fn clause_head(&mut self) -> Parse<(Ident, Vec<Pat>)> {
        let (name, mut params) = if self.is_infix_at(self.skip_atomic_pat(0)) {
            let (name, pair) = self.infix_head()?;
            if self.at_atomic_pat() {
                let help = format!("put parentheses around it: `fun (a {} b) c`", name.name);
                let error = Diagnostic::error(SYNTAX, "an infix clause has only two operands");
                return Err(self.report(error.primary(self.token.span, "").help(help)));
            }
            (name, vec![pair])
        } else if self.at(T::LeftParen) && self.is_infix_at(self.skip_atomic_pat(1)) {
            let opener = self.position;
            self.bump();
            let (name, pair) = self.infix_head()?;
            self.expect_for(T::RightParen, opener)?;
            (name, vec![pair])
        } else {
            if !self.eat(T::Op) && self.is_infix_at(0) {
                return Err(self.expected_operand("a name for the function"));
            }
            (self.ident("a name for the function")?, Vec::with_capacity(1))
        };
        while self.at_atomic_pat() {
            params.push(self.atomic_pat()?);
        }
        if params.is_empty() || self.is_infix_at(0) {
            return Err(self.bad_parameter(name));
        }
        Ok((name, params))
    }

    fn infix_head(&mut self) -> Parse<(Ident, Pat)> {
        let start = self.token.span;
        let left = self.atomic_pat()?;
        let name = self.take_ident();
        let kind = PatKind::Tuple(vec![left, self.atomic_pat()?]);
        Ok((name, Pat { kind, span: self.span_from(start) }))
    }

    /// Whether another clause of the enclosing function starts here, where an arm is expected.
    pub(super) fn at_swallowed_clause(&self) -> bool {
        if !self.function.is_some_and(|name| self.at_name(name)) {
            return false;
        }
        let mut ahead = 1;
        while !matches!(self.peek(ahead).kind, T::Equal | T::FatArrow | T::If | T::Bar | T::Eof) {
            ahead = self.skip_atomic_pat(ahead);
        }
        self.peek(ahead).kind == T::Equal
    }

    pub(super) fn is_infix_at(&self, ahead: usize) -> bool {
        let token = self.peek(ahead);
        token.kind == T::Id && self.fixity_of(token).is_some()
    }

    /// How far ahead the atomic pattern that starts `ahead` tokens on must end.
    fn skip_atomic_pat(&self, mut ahead: usize) -> usize {
        ahead += usize::from(matches!(self.peek(ahead).kind, T::Op | T::Hash));
        let mut depth = 0;
        loop {
            match self.peek(ahead).kind {
                T::LeftParen | T::LeftBracket | T::LeftBrace => depth += 1,
                T::RightParen | T::RightBracket | T::RightBrace => depth -= 1,
                T::Eof => return ahead,
                _ => {}
            }
            ahead += 1;
            if depth <= 0 {
                return ahead;
            }
        }
    }
}

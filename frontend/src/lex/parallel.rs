//! The tokens that only `.pml` files have.
//!
//! Several depend on the innermost open bracket: `to` and `by` are words only directly inside array
//! brackets, `&` only between `pcase` and its `of`, and a bar that ends a longer name is split off
//! only where it closes a parallel bracket. So SML that uses such names keeps its meaning.

use super::{Lexer, TokenKind as T, is_symbolic};
use crate::symbol::Symbol;

/// A phrase that has been opened and not yet closed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Open {
    /// One of SML's brackets, or a block that `end` closes.
    Plain,
    Tuple,
    /// An array up to its first `,` or `in`, with the index of its last bar so far.
    ArrayStart(Option<usize>),
    Array,
    /// Up to its `of`.
    Case,
    Pcase,
}

impl Lexer<'_> {
    /// Reads a token of a `.pml` file, and keeps track of what is open.
    pub(super) fn parallel_token(&mut self) -> (T, Symbol) {
        let (mut kind, name) = self.barred_token().unwrap_or_else(|| self.standard_token());
        let is_quoted = self.out.tokens.last().is_some_and(|it| matches!(it.kind, T::Op | T::Hash));
        if kind == T::Id && !is_quoted {
            kind = match (name.as_str(), self.open.last()) {
                ("pval", _) => T::Pval,
                ("pcase", _) => T::Pcase,
                ("spawn", _) => T::Spawn,
                ("to", Some(Open::ArrayStart(_))) => T::To,
                ("by", Some(Open::ArrayStart(_))) => T::By,
                ("&", Some(Open::Pcase)) => T::Ampersand,
                _ => kind,
            };
        }
        self.track(kind);
        (kind, name)
    }

    /// A token that starts or ends with a bar, where SML would read something else.
    fn barred_token(&mut self) -> Option<(T, Symbol)> {
        let rest = self.scanner.rest();
        let (bracket, rest) = rest.split_at(usize::from(matches!(rest, [b'(' | b'[', ..])));
        let (name, after) = rest.split_at(rest.iter().take_while(|&&it| is_symbolic(it)).count());
        let starts_operand = |text: &[u8]| text.iter().all(|byte| b"~!#".contains(byte));
        let kind = match (bracket, name, after) {
            (b"(", [b'|', more @ ..], _) if starts_operand(more) => T::LeftTuple,
            (b"[", [b'|', more @ ..], _) if starts_operand(more) => T::LeftArray,
            (b"[", b"||", [b']', ..]) => T::LeftArray,
            (b"", b"|", [b')', ..]) => T::RightTuple,
            (b"", b"|", [b']', ..]) => T::RightArray,
            (b"", [b'|', b'?', b'|', more @ ..], _) if starts_operand(more) => T::Choice,
            (b"", [before @ .., b'|'], [closer, ..]) if self.is_closed_by(*closer) => {
                self.scanner.position += before.len();
                return Some(self.intern(before));
            }
            _ => return None,
        };
        self.scanner.position += kind.text().len();
        Some((kind, Symbol::IT))
    }

    fn is_closed_by(&self, closer: u8) -> bool {
        matches!(
            (self.open.last(), closer),
            (Some(Open::Tuple), b')') | (Some(Open::ArrayStart(_) | Open::Array), b']')
        )
    }

    fn track(&mut self, kind: T) {
        match (kind, self.open.last_mut()) {
            (T::LeftTuple, _) => self.open.push(Open::Tuple),
            (T::LeftArray, _) => self.open.push(Open::ArrayStart(None)),
            (T::Case, _) => self.open.push(Open::Case),
            (T::Pcase, _) => self.open.push(Open::Pcase),
            (T::LeftParen | T::LeftBracket | T::LeftBrace, _) => self.open.push(Open::Plain),
            _ if kind.opens_block() => self.open.push(Open::Plain),
            (T::RightParen | T::RightBracket | T::RightBrace | T::End, _)
            | (T::RightTuple | T::RightArray, _)
            | (T::Of, Some(Open::Case | Open::Pcase)) => _ = self.open.pop(),
            (T::Bar, Some(Open::ArrayStart(bar))) => *bar = Some(self.out.tokens.len()),
            // The bar before the first generator is the comprehension's, even after a match.
            (T::In, Some(open @ &mut Open::ArrayStart(Some(bar)))) => {
                *open = Open::Array;
                self.out.tokens[bar].kind = T::GeneratorBar;
            }
            (T::Comma, Some(open @ Open::ArrayStart(_))) => *open = Open::Array,
            _ => {}
        }
    }
}

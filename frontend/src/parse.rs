//! Tokens to syntax trees, by recursive descent.
//!
//! An error abandons the declaration that it is in. Parsing resumes at the next declaration that
//! is indented alike (see `recover`), so that one mistake gives one message.

mod dec;
mod errors;
mod exp;
mod fixity;
mod fun;
mod module;
mod parallel;
mod pat;
mod recover;
mod restrictions;
#[cfg(test)]
mod tests;
mod ty;

use std::sync::Arc;
use std::vec;

use self::dec::Level;
pub(crate) use self::errors::{SYNTAX, too_deep};
use self::fixity::FixityScope;
pub(crate) use self::fixity::{Fixities, Fixity, standard_fixities};
pub(crate) use self::restrictions::duplicates;
use crate::annotations::{Annotations, Extension};
use crate::ast::{self, Dec, DecKind, Ident, Literal, LongId, Pat, PatKind, ValBind};
use crate::diagnostic::Diagnostic;
use crate::lex::{self, Token, TokenKind as T};
use crate::source::{SourceFile, Span};
use crate::symbol::Symbol;

/// How deep phrases may nest. Each operator of a chain such as `a :: b :: c` counts as a level.
pub const MAX_NESTING: usize = 250_000;

pub(crate) struct Parsed {
    /// Incomplete if there are errors.
    pub file: ast::File,
    /// The fixities that the file leaves declared.
    pub fixities: Vec<(Symbol, Fixity)>,
    pub errors: Vec<Diagnostic>,
}

pub(crate) fn parse(source: &SourceFile, annotations: Annotations, outer: Arc<Fixities>) -> Parsed {
    let (tokens, lexical_errors) = lex::lex(source, annotations);
    let mut parser = Parser {
        source,
        annotations,
        token: tokens.tokens[0],
        tokens: tokens.tokens,
        position: 0,
        literals: tokens.literals.into_iter(),
        long_ids: tokens.long_ids.into_iter(),
        fixities: FixityScope::new(outer),
        depth: 0,
        open_blocks: 0,
        equal_ends_exp: false,
        function: None,
        errors: Vec::new(),
    };
    // After a broken string or comment, the tokens are not what was meant.
    let topdecs = if lexical_errors.is_empty() { parser.program() } else { Vec::new() };
    let errors = if lexical_errors.is_empty() { parser.errors } else { lexical_errors };
    let fixities = parser.fixities.declared_since(0);
    Parsed { file: ast::File { topdecs, annotations }, fixities, errors }
}

/// A syntax error has been reported.
struct Stop;

type Parse<Node> = Result<Node, Stop>;

struct Parser<'a> {
    source: &'a SourceFile,
    annotations: Annotations,
    tokens: Vec<Token>,
    position: usize,
    /// `tokens[position]`
    token: Token,
    literals: vec::IntoIter<Literal>,
    long_ids: vec::IntoIter<LongId>,
    fixities: FixityScope,
    depth: usize,
    /// How many `end`s are owed.
    open_blocks: isize,
    /// In the guard of a `fun` clause, outside brackets.
    equal_ends_exp: bool,
    /// The innermost function whose body is being parsed.
    function: Option<Symbol>,
    errors: Vec<Diagnostic>,
}

impl Parser<'_> {
    fn program(&mut self) -> Vec<Vec<Dec>> {
        let mut topdecs = Vec::new();
        while !self.at(T::Eof) {
            let first = self.checkpoint();
            match self.topdec() {
                Ok(decs) if decs.is_empty() => {}
                Ok(decs) => topdecs.push(decs),
                Err(Stop) => self.recover_at_top(first),
            }
        }
        topdecs
    }

    /// Declarations or an expression, and the semicolon after them.
    fn topdec(&mut self) -> Parse<Vec<Dec>> {
        let decs = if self.at_exp() {
            let exp = self.exp()?;
            let span = exp.span;
            let pat = Pat { kind: PatKind::Id(Ident { name: Symbol::IT, span }.into()), span };
            let binds = vec![ValBind { recursive: false, pat, exp }];
            if !self.at(T::Semicolon) && !self.at(T::Eof) {
                return Err(self.unfinished_top_level_exp(span));
            }
            vec![Dec { kind: DecKind::Val { tyvars: Vec::new(), binds }, span }]
        } else {
            self.decs(Level::Top)?
        };
        if self.eat(T::Semicolon) || self.at(T::Eof) {
            Ok(decs)
        } else {
            Err(self.expected_declaration())
        }
    }

    fn at(&self, kind: T) -> bool {
        self.token.kind == kind
    }

    fn at_name(&self, name: Symbol) -> bool {
        self.at(T::Id) && self.token.name == name
    }

    /// The token `ahead` places after the current one.
    fn peek(&self, ahead: usize) -> Token {
        self.tokens[(self.position + ahead).min(self.tokens.len() - 1)]
    }

    fn previous(&self) -> Token {
        self.tokens[self.position.saturating_sub(1)]
    }

    /// Whether the next token has this kind and touches the current one.
    fn touches(&self, kind: T) -> bool {
        self.peek(1).kind == kind && self.peek(1).span.start == self.token.span.end
    }

    /// Takes the current token. Its caller takes the value of a literal or a long identifier.
    fn bump(&mut self) -> Token {
        let token = self.token;
        self.open_blocks +=
            isize::from(token.kind.opens_block()) - isize::from(token.kind == T::End);
        if token.kind != T::Eof {
            self.position += 1;
            self.token = self.tokens[self.position];
        }
        token
    }

    fn eat(&mut self, kind: T) -> bool {
        let found = self.at(kind);
        if found {
            self.bump();
        }
        found
    }

    fn expect(&mut self, kind: T) -> Parse<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.missing(kind)) }
    }

    /// Expects a token that belongs to the phrase that the token at `opener` began.
    fn expect_for(&mut self, kind: T, opener: usize) -> Parse<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.missing_partner(kind, opener)) }
    }

    /// From `start` to the end of the last token taken.
    fn span_from(&self, start: Span) -> Span {
        start.to(self.previous().span)
    }

    fn literal(&mut self) -> Literal {
        self.bump();
        self.literals.next().expect("each literal token has a value")
    }

    /// Takes the current token as a name.
    fn take_ident(&mut self) -> Ident {
        let Token { name, span, .. } = self.bump();
        Ident { name, span }
    }

    fn ident(&mut self, what: &str) -> Parse<Ident> {
        if self.at(T::Id) { Ok(self.take_ident()) } else { Err(self.expected_name(what)) }
    }

    fn at_long_id(&self) -> bool {
        matches!(self.token.kind, T::Id | T::LongId)
    }

    fn long_id(&mut self, what: &str) -> Parse<LongId> {
        if self.eat(T::LongId) {
            return Ok(self.long_ids.next().expect("each long identifier token has a value"));
        }
        self.ident(what).map(LongId::from)
    }

    /// Reports the use of an extension that is off. Parsing goes on as if it were on.
    fn require(&mut self, extension: Extension, span: Span) {
        if !self.annotations.allows(extension) {
            self.report(extension.refusal(span));
            self.annotations.allow(extension);
        }
    }

    fn optional_bar(&mut self) {
        if self.at(T::Bar) {
            let bar = self.bump();
            self.require(Extension::OptBar, bar.span);
        }
    }

    /// One or more items.
    fn separated<Item>(
        &mut self,
        separator: T,
        mut item: impl FnMut(&mut Self) -> Parse<Item>,
    ) -> Parse<Vec<Item>> {
        let first = item(self)?;
        self.separated_after(first, separator, item)
    }

    fn separated_after<Item>(
        &mut self,
        first: Item,
        separator: T,
        mut item: impl FnMut(&mut Self) -> Parse<Item>,
    ) -> Parse<Vec<Item>> {
        // Most lists are short, and the tree is kept, so spare room is not worth having.
        let mut items = Vec::with_capacity(1 + usize::from(self.at(separator)));
        items.push(first);
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// The current token, then any number of items between commas, then `closer`.
    fn bracketed<Item>(
        &mut self,
        closer: T,
        item: impl FnMut(&mut Self) -> Parse<Item>,
    ) -> Parse<Vec<Item>> {
        let opener = self.position;
        self.bump();
        let items = if self.at(closer) { Vec::new() } else { self.separated(T::Comma, item)? };
        self.expect_for(closer, opener)?;
        Ok(items)
    }

    /// Parses a phrase that may contain itself.
    #[inline]
    fn nested<Node>(&mut self, phrase: impl FnOnce(&mut Self) -> Parse<Node>) -> Parse<Node> {
        let depth = self.depth;
        self.deepen()?;
        let node = crate::with_stack(|| phrase(self));
        self.depth = depth;
        node
    }

    /// Counts a level of the tree, until the enclosing `nested` returns.
    fn deepen(&mut self) -> Parse<()> {
        self.depth += 1;
        if self.depth <= MAX_NESTING {
            return Ok(());
        }
        self.report(too_deep(self.token.span, MAX_NESTING));
        self.give_up();
        Err(Stop)
    }

    /// The label of a record field.
    fn label(&mut self) -> Parse<Ident> {
        match &self.source.text[self.source.range(self.token.span)] {
            digits @ [b'1'..=b'9', ..] if digits.iter().all(u8::is_ascii_digit) => {
                let label = Symbol::new(&String::from_utf8_lossy(digits));
                let span = self.token.span;
                self.literal();
                Ok(Ident { name: label, span })
            }
            _ => self.ident("a field name"),
        }
    }
}

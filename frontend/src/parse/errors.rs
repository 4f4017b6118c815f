//! The wording of syntax errors, with guesses at what was meant.

use super::{Parser, Stop};
use crate::annotations::Extension;
use crate::ast::{Ident, Pat, PatKind};
use crate::diagnostic::{Code, Diagnostic, MAX_SYNTAX_ERRORS};
use crate::lex::{Token, TokenKind as T};
use crate::source::Span;
use crate::symbol::Symbol;

pub(crate) const SYNTAX: Code = Code("syntax");
const MISSING_OPERAND: Code = Code("missing-operand");
const NEEDS_PARENTHESES: Code = Code("needs-parentheses");
const UNCLOSED: Code = Code("unclosed");
const TOO_DEEP: Code = Code("too-deep");

pub(crate) fn too_deep(span: Span, limit: usize) -> Diagnostic {
    Diagnostic::error(TOO_DEEP, format!("this is nested more than {limit} levels deep"))
        .primary(span, "")
        .help("split the phrase into several declarations")
}

impl Parser<'_> {
    pub(super) fn report(&mut self, error: Diagnostic) -> Stop {
        if self.errors.len() < MAX_SYNTAX_ERRORS {
            self.errors.push(error);
        }
        Stop
    }

    /// Reports an error after which the current phrase cannot go on.
    fn fail(&mut self, error: Diagnostic) -> Stop {
        // Skipping past an earlier error may have passed the token that is missed at the end.
        if self.errors.is_empty() || !self.at(T::Eof) {
            self.report(error);
        }
        if self.errors.len() == MAX_SYNTAX_ERRORS {
            self.give_up();
        }
        Stop
    }

    fn describe(&self, token: Token) -> String {
        let text = &self.source.text[self.source.range(token.span)];
        match (token.kind, text) {
            (T::Eof, _) => "the end of the file".to_owned(),
            (T::Literal, [b'"', ..]) => "a string".to_owned(),
            (T::Literal, [b'#', ..]) => "a character".to_owned(),
            _ => format!("`{}`", String::from_utf8_lossy(text)),
        }
    }

    /// Points at the current token, or after the previous one if a phrase was left unfinished.
    fn unexpected(&self, code: Code, what: &str, unfinished: bool) -> Diagnostic {
        let message = format!("expected {what}, found {}", self.describe(self.token));
        let error = Diagnostic::error(code, message).maybe_help(self.guess());
        if !unfinished {
            return error.primary(self.token.span, "");
        }
        let end = self.previous().span.end;
        error.primary(Span { start: end, end }, format!("{what} should follow"))
    }

    /// Whether the current token begins something else, on a later line.
    fn is_past_the_phrase(&self) -> bool {
        let kind = self.token.kind;
        let begins = kind.starts_declaration() || matches!(kind, T::In | T::End);
        self.position > 0 && (kind == T::Eof || begins && !self.continues_line())
    }

    fn expectation(&self, what: &str) -> Diagnostic {
        self.unexpected(SYNTAX, what, self.is_past_the_phrase())
    }

    pub(super) fn expected(&mut self, what: &str) -> Stop {
        self.fail(self.expectation(what))
    }

    pub(super) fn expected_declaration(&mut self) -> Stop {
        let help = match self.token.kind {
            T::End | T::RightParen | T::RightBracket | T::RightBrace => {
                Some("there is nothing open for it to close")
            }
            T::In => Some("declarations before `in` start with `let` or `local`"),
            _ if self.at_exp() => Some("to evaluate an expression here, write `val _ =` before it"),
            _ => None,
        };
        let error = self.unexpected(SYNTAX, "a declaration", false);
        let help = help.filter(|_| error.help.is_empty());
        self.fail(error.maybe_help(help))
    }

    pub(super) fn expected_name(&mut self, what: &str) -> Stop {
        let reserved = self.token.kind.is_keyword() && !self.is_past_the_phrase();
        let help = reserved.then(|| format!("`{}` is a reserved word", self.token.name));
        self.fail(self.expectation(what).maybe_help(help))
    }

    /// No expression or pattern starts at the current token.
    pub(super) fn expected_operand(&mut self, what: &str) -> Stop {
        let Token { name, span, kind } = self.token;
        if !self.is_infix_at(0) && (kind != T::Equal || self.previous().kind != T::LeftParen) {
            let named = matches!(self.peek(1).kind, T::Equal | T::Colon | T::Comma | T::RightParen);
            return if named { self.expected_name(what) } else { self.expected(what) };
        }
        let alone = matches!(self.peek(1).kind, T::RightParen | T::Comma);
        let help = match name {
            Symbol::MINUS if !alone => "negation is written `~`, as in `~1`".to_owned(),
            Symbol::STAR if self.touches(T::RightParen) && self.previous().kind != T::LeftParen => {
                "if this `*)` ends a comment, its `(*` is missing".to_owned()
            }
            _ => format!("write `op {name}` to use it as an ordinary name"),
        };
        let message = format!("the infix operator `{name}` has no left operand");
        self.fail(Diagnostic::error(MISSING_OPERAND, message).primary(span, "").help(help))
    }

    pub(super) fn missing(&mut self, kind: T) -> Stop {
        let help = match (kind, self.token.kind) {
            (T::FatArrow, T::Equal) => Some("an arm is `pattern => result`"),
            (T::FatArrow, T::Arrow) => Some("an arm is `pattern => result`; `->` is for types"),
            (T::Equal, T::FatArrow) => Some("`=>` is for the arms of `fn`, `case` and `handle`"),
            (T::Type, T::Id | T::LongId) => Some("`where` can only define types, one at a time"),
            _ => None,
        };
        self.fail(self.expectation(&format!("`{}`", kind.text())).maybe_help(help))
    }

    /// The token at `opener` needs a `kind` to go with it.
    pub(super) fn missing_partner(&mut self, kind: T, opener: usize) -> Stop {
        let (what, first) = (format!("`{}`", kind.text()), self.tokens[opener]);
        if kind == T::End
            && let Some((block, end)) = self.misaligned_block(opener)
        {
            let error = Diagnostic::error(UNCLOSED, format!("this `{}` has no `end`", block.name))
                .primary(block.span, "")
                .secondary(end.span, "by its indentation, this `end` closes an outer block");
            return self.fail(error);
        }
        let help = match (kind, self.token.kind) {
            (T::Else, T::Semicolon) => Some("put parentheses around a sequence: `then (a; b)`"),
            (T::Else, _) => Some("every `if` needs an `else`; write `else ()` to do nothing"),
            (T::RightBracket, T::Semicolon) => Some("separate the elements with commas"),
            (T::End, T::Fun) if first.kind == T::Sig && self.column(self.token) > 0 => {
                Some("a signature describes a function with `val name : type`")
            }
            _ => None,
        };
        let error = self
            .unexpected(UNCLOSED, &what, self.is_past_the_phrase())
            .secondary(first.span, format!("to go with this `{}`", first.kind.text()));
        self.fail(error.maybe_help(help))
    }

    /// What the tokens here mean in another language.
    fn guess(&self) -> Option<&'static str> {
        let (previous, token) = (self.previous(), self.token);
        let word = |token: Token| if token.kind == T::Id { token.name.as_str() } else { "" };
        let parallel = token.kind == T::Bar
            && matches!(previous.kind, T::LeftParen | T::LeftBracket)
            && previous.span.end == token.span.start
            || token.kind == T::Bar
                && (self.touches(T::RightParen) || self.touches(T::RightBracket))
            || word(token) == "pval"
            || token.kind == T::Of && self.line_has(|token| word(token) == "pcase");
        match (previous.kind, token.kind) {
            _ if parallel && !self.annotations.allows(Extension::Parallel) => {
                Some("parallel syntax is only for files whose names end in `.pml`")
            }
            _ if self.annotations.allows(Extension::Parallel)
                && let Some(guess) = self.parallel_guess() =>
            {
                Some(guess)
            }
            (T::Let, T::Id | T::Rec) => Some("a declaration starts with `val` or `fun`"),
            (T::Comma, T::RightParen | T::RightBracket | T::RightBrace) => {
                Some("remove the comma before it")
            }
            (_, T::With) if self.line_has(|token| word(token) == "match") => {
                Some("a match is written `case value of pattern => result`")
            }
            (_, T::TyVar) if word_is_quoted_letter(token.name) => {
                Some("a character is written `#\"a\"`")
            }
            _ => None,
        }
    }

    /// Whether a token before the current one on its line passes `test`.
    pub(super) fn line_has(&self, test: impl Fn(Token) -> bool) -> bool {
        let before = self.tokens[..self.position].iter().rev().copied();
        before.take_while(|&token| self.line(token) == self.line(self.token)).any(test)
    }

    pub(super) fn needs_parentheses(&mut self) -> Stop {
        let keyword = self.token.kind.text();
        let message = format!("this `{keyword}` expression needs parentheses around it");
        let label = "it is an argument or the operand of an infix operator";
        self.fail(Diagnostic::error(NEEDS_PARENTHESES, message).primary(self.token.span, label))
    }

    /// The match that `keyword` began has taken the next clause of a `fun` for an arm.
    pub(super) fn swallowed_clause(&mut self, keyword: Token) -> Stop {
        let message = format!("this `{}` needs parentheses around it", keyword.name);
        let error = Diagnostic::error(NEEDS_PARENTHESES, message).primary(keyword.span, "");
        self.fail(error.secondary(self.token.span, "without them, this clause is one of its arms"))
    }

    pub(super) fn unfinished_top_level_exp(&mut self, exp: Span) -> Stop {
        if !self.token.kind.starts_declaration() {
            return self.expected("`;`");
        }
        let message = "an expression at the top level must end with `;`";
        let help = "add the `;`, or make it a declaration with `val _ =`";
        self.fail(Diagnostic::error(SYNTAX, message).primary(exp, "").help(help))
    }

    /// Another pattern follows `pat` with nothing between them.
    pub(super) fn extra_pattern(&mut self, pat: &Pat) -> Stop {
        let help = match pat.kind {
            PatKind::App(..) => "a constructor takes one argument: use a tuple or parentheses",
            _ => "only a constructor can be applied in a pattern; is a comma missing?",
        };
        let message = format!("unexpected {} after a pattern", self.describe(self.token));
        self.fail(Diagnostic::error(SYNTAX, message).primary(self.token.span, "").help(help))
    }

    /// The current token cannot be a parameter of the function `name`.
    pub(super) fn bad_parameter(&mut self, Ident { name, .. }: Ident) -> Stop {
        let help = if self.is_infix_at(0) {
            format!("put parentheses around a pattern that has `{}` in it", self.token.name)
        } else if matches!(self.token.kind, T::Equal | T::Colon) {
            format!("write `fun {name} ()` for a function, or `val {name}` for a value")
        } else {
            return self.expected_name("a parameter");
        };
        self.fail(self.expectation("a parameter").help(help))
    }

    pub(super) fn missing_of(&mut self, Ident { name, .. }: Ident) -> Stop {
        let help = format!("a constructor with an argument is written `{name} of type`");
        self.fail(self.expectation("`of`").help(help))
    }

    /// `count` types between commas and parentheses, with no type constructor after them.
    pub(super) fn tuple_as_type(&mut self, span: Span, count: usize) -> Stop {
        let help = match count {
            0 => "the type of `()` is `unit`",
            _ => "the type of a tuple is written with `*`, as in `int * string`",
        };
        self.fail(Diagnostic::error(SYNTAX, "this is not a type").primary(span, "").help(help))
    }
}

/// `'a'` is lexed as a type variable.
fn word_is_quoted_letter(name: Symbol) -> bool {
    matches!(name.as_str().as_bytes(), [b'\'', _, b'\''])
}

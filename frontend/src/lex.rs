//! Source text to tokens (the Definition, sections 2.1 to 2.5).

mod constant;
mod parallel;
mod scanner;
mod token;

use std::cell::RefCell;

use rustc_hash::FxHashMap;

pub(crate) use self::scanner::{Scanner, is_alphanumeric};
pub(crate) use self::token::{Token, TokenKind};
use crate::annotations::{Annotations, Extension};
use crate::ast::{Literal, LongId};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::SourceFile;
use crate::symbol::Symbol;

const RESERVED_WORD: Code = Code("reserved-word");

/// A whole file. The last token is `Eof`.
pub(crate) struct Tokens {
    pub tokens: Vec<Token>,
    /// The values of the `Literal` tokens, in order.
    pub literals: Vec<Literal>,
    /// The values of the `LongId` tokens, in order.
    pub long_ids: Vec<LongId>,
}

type Words = FxHashMap<&'static [u8], (TokenKind, Symbol)>;

thread_local! {
    /// Every word that this thread has seen, so that one lookup without a lock both recognises a
    /// reserved word and interns a name.
    static WORDS: RefCell<Words> = RefCell::new(
        TokenKind::standard().iter().map(|&(text, kind)| (text.as_bytes(), (kind, Symbol::new(text)))).collect()
    );
}

pub(crate) fn lex(file: &SourceFile, annotations: Annotations) -> (Tokens, Vec<Diagnostic>) {
    WORDS.with_borrow_mut(|words| {
        let tokens = Vec::with_capacity(file.text.len() / 5);
        let out = Tokens { tokens, literals: Vec::new(), long_ids: Vec::new() };
        let mut lexer =
            Lexer { scanner: Scanner::new(file, annotations), words, out, open: Vec::new() };
        while lexer.token() != TokenKind::Eof {}
        (lexer.out, lexer.scanner.diagnostics)
    })
}

struct Lexer<'a> {
    scanner: Scanner<'a>,
    words: &'a mut Words,
    out: Tokens,
    /// In a `.pml` file, innermost last.
    open: Vec<parallel::Open>,
}

impl<'a> Lexer<'a> {
    fn token(&mut self) -> TokenKind {
        self.scanner.skip_blanks();
        let start = self.scanner.position;
        let is_parallel = self.scanner.annotations.allows(Extension::Parallel);
        let (kind, name) = if is_parallel { self.parallel_token() } else { self.standard_token() };
        self.out.tokens.push(Token { kind, name, span: self.scanner.span_from(start) });
        kind
    }

    #[inline]
    fn standard_token(&mut self) -> (TokenKind, Symbol) {
        match (self.scanner.peek(0), self.scanner.peek(1)) {
            _ if self.scanner.at_end() => (TokenKind::Eof, Symbol::IT),
            (b'a'..=b'z' | b'A'..=b'Z', _) => self.alphanumeric(),
            (b'0'..=b'9', _) | (b'~', b'0'..=b'9') => self.literal(Scanner::number),
            (b'"', _) => self.literal(|scanner| Literal::String(scanner.string().into())),
            (b'#', b'"') => self.literal(Scanner::character),
            (b'\'', _) => (TokenKind::TyVar, self.word(is_alphanumeric).1),
            (b':', b':')
                if self.scanner.peek(2) == b'~'
                    && self.scanner.annotations.allows(Extension::Manticore) =>
            {
                self.word(|byte| byte == b':')
            }
            (first, _) if is_symbolic(first) => self.word(is_symbolic),
            _ => (self.punctuation(), Symbol::IT),
        }
    }

    fn literal(&mut self, read: impl FnOnce(&mut Scanner<'a>) -> Literal) -> (TokenKind, Symbol) {
        self.out.literals.push(read(&mut self.scanner));
        (TokenKind::Literal, Symbol::IT)
    }

    fn punctuation(&mut self) -> TokenKind {
        let kind = match self.scanner.peek(0) {
            b'(' => TokenKind::LeftParen,
            b')' => TokenKind::RightParen,
            b'[' => TokenKind::LeftBracket,
            b']' => TokenKind::RightBracket,
            b'{' => TokenKind::LeftBrace,
            b'}' => TokenKind::RightBrace,
            b',' => TokenKind::Comma,
            b';' => TokenKind::Semicolon,
            b'_' => TokenKind::Underscore,
            _ if self.scanner.eat(b"...") => return TokenKind::Ellipsis,
            _ => {
                self.scanner.refuse_character();
                return TokenKind::Invalid;
            }
        };
        self.scanner.position += 1;
        kind
    }

    /// A reserved word, an identifier, or a long identifier.
    fn alphanumeric(&mut self) -> (TokenKind, Symbol) {
        let start = self.scanner.position;
        let (mut kind, mut name) = self.word(is_alphanumeric);
        let mut path = Vec::new();
        while kind == TokenKind::Id && self.scanner.peek(0) == b'.' {
            let next = self.scanner.peek(1);
            if !next.is_ascii_alphabetic() && !is_symbolic(next) {
                break;
            }
            self.scanner.position += 1;
            path.push(name);
            if is_symbolic(next) {
                (kind, name) = self.word(is_symbolic);
                break;
            }
            (kind, name) = self.word(is_alphanumeric);
        }
        if path.is_empty() {
            return (kind, name);
        }
        let span = self.scanner.span_from(start);
        if !matches!(kind, TokenKind::Id | TokenKind::Equal) {
            let message = format!("`{name}` is reserved, so no structure has it as a member");
            self.scanner.report(Diagnostic::error(RESERVED_WORD, message).primary(span, ""));
        }
        self.out.long_ids.push(LongId { path: path.into(), name, span });
        (TokenKind::LongId, name)
    }

    #[inline]
    fn word(&mut self, belongs: impl Fn(u8) -> bool) -> (TokenKind, Symbol) {
        let text = self.scanner.take_while(belongs);
        self.intern(text)
    }

    #[inline]
    fn intern(&mut self, text: &[u8]) -> (TokenKind, Symbol) {
        if let Some(&word) = self.words.get(text) {
            return word;
        }
        let name = Symbol::new(str::from_utf8(text).expect("words are ASCII"));
        self.words.insert(name.as_str().as_bytes(), (TokenKind::Id, name));
        (TokenKind::Id, name)
    }
}

fn is_symbolic(byte: u8) -> bool {
    matches!(byte, b'!' | b'#'..=b'&' | b'*' | b'+' | b'-' | b'/' | b':' | b'<'..=b'@')
        || matches!(byte, b'\\' | b'^' | b'`' | b'|' | b'~')
}

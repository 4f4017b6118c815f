//! The tokens of an ML Basis file.

use crate::annotations::Annotations;
use crate::ast::Ident;
use crate::diagnostic::Diagnostic;
use crate::lex::{Scanner, is_alphanumeric};
use crate::parse::SYNTAX;
use crate::source::{SourceFile, Span};
use crate::symbol::Symbol;

const RESERVED: [&str; 14] = [
    "and",
    "ann",
    "bas",
    "basis",
    "end",
    "functor",
    "in",
    "let",
    "local",
    "open",
    "signature",
    "structure",
    "=",
    ";",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Word {
    Reserved(&'static str),
    Name(Symbol),
    Path(String),
    /// A path or an annotation.
    Quoted(String),
    Eof,
}

pub(super) type Parse<Node> = Result<Node, Box<Diagnostic>>;

/// The words of a file that are still to be read.
pub(super) struct Words {
    /// In reverse, so the first is `Eof`.
    left: Vec<(Word, Span)>,
}

impl Words {
    pub fn of(file: &SourceFile, annotations: Annotations) -> Parse<Self> {
        let mut scanner = Scanner::new(file, annotations);
        let mut left = Vec::new();
        while !matches!(left.last(), Some((Word::Eof, _))) {
            scanner.skip_blanks();
            let start = scanner.position;
            left.push((word(&mut scanner), scanner.span_from(start)));
            if let Some(error) = scanner.diagnostics.first() {
                return Err(Box::new(error.clone()));
            }
        }
        left.reverse();
        Ok(Words { left })
    }

    pub fn peek(&self) -> &(Word, Span) {
        self.left.last().expect("`Eof` is never taken")
    }

    pub fn skip(&mut self) {
        self.left.truncate((self.left.len() - 1).max(1));
    }

    pub fn eat(&mut self, reserved: &'static str) -> bool {
        let found = self.peek().0 == Word::Reserved(reserved);
        if found {
            self.skip();
        }
        found
    }

    /// Expects a word that the one at `opener` needs.
    pub fn expect(&mut self, reserved: &'static str, opener: Span) -> Parse<()> {
        if self.eat(reserved) {
            return Ok(());
        }
        Err(Box::new(self.expected(&format!("`{reserved}`")).secondary(opener, "to go with this")))
    }

    pub fn name(&mut self) -> Parse<Ident> {
        let &(Word::Name(name), span) = self.peek() else { return Err(self.expected("a name")) };
        self.skip();
        Ok(Ident { name, span })
    }

    pub fn expected(&self, what: &str) -> Box<Diagnostic> {
        let (word, span) = self.peek();
        let found = match word {
            Word::Reserved(text) => format!("`{text}`"),
            Word::Name(name) => format!("`{name}`"),
            Word::Path(text) | Word::Quoted(text) => format!("`{text}`"),
            Word::Eof => "the end of the file".to_owned(),
        };
        let help = matches!(word, Word::Name(_))
            .then_some("a file name needs its extension, and quotes if it has spaces in it");
        let error = Diagnostic::error(SYNTAX, format!("expected {what}, found {found}"));
        Box::new(error.primary(*span, "").maybe_help(help))
    }
}

fn word(scanner: &mut Scanner<'_>) -> Word {
    let start = scanner.position;
    if scanner.at_end() {
        return Word::Eof;
    }
    if scanner.peek(0) == b'"' {
        let bytes: Vec<u8> = scanner.string().into_iter().flat_map(encode).collect();
        return Word::Quoted(String::from_utf8_lossy(&bytes).into_owned());
    }
    if !scanner.eat(b"=") && !scanner.eat(b";") {
        loop {
            scanner
                .take_while(|byte| is_alphanumeric(byte) || b"-./".contains(&byte) || byte > 127);
            if !scanner.eat(b"$(") {
                break;
            }
            scanner.take_while(|byte| is_alphanumeric(byte) || byte == b'-');
            scanner.eat(b")");
        }
    }
    if scanner.position == start {
        refuse_character(scanner);
    }
    let text = String::from_utf8_lossy(scanner.text_from(start));
    match RESERVED.iter().find(|&&reserved| reserved == text) {
        Some(reserved) => Word::Reserved(reserved),
        None if text.bytes().all(is_alphanumeric) => Word::Name(Symbol::new(&text)),
        None => Word::Path(text.into_owned()),
    }
}

/// The bytes that a character of a quoted path stands for.
fn encode(code: u32) -> Vec<u8> {
    match u8::try_from(code) {
        Ok(byte) => vec![byte],
        Err(_) => char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER).to_string().into(),
    }
}

fn refuse_character(scanner: &mut Scanner<'_>) {
    let punctuation = scanner.peek(0).is_ascii_punctuation();
    scanner.refuse_character();
    if punctuation {
        let help = "separate folders with `/`, and quote a path that has other punctuation in it";
        scanner.diagnostics[0].help = vec![help.to_owned()];
    }
}

//! A cursor over source bytes, with what SML and ML Basis files share: blanks and comments.

use crate::annotations::{Annotations, Extension};
use crate::diagnostic::{Code, Diagnostic, MAX_SYNTAX_ERRORS};
use crate::source::{SourceFile, Span};

const BAD_CHARACTER: Code = Code("bad-character");
const UNCLOSED_COMMENT: Code = Code("unclosed-comment");

pub(crate) struct Scanner<'a> {
    text: &'a [u8],
    file_start: u32,
    pub(super) annotations: Annotations,
    pub position: usize,
    pub diagnostics: Vec<Diagnostic>,
}

impl<'a> Scanner<'a> {
    pub fn new(file: &'a SourceFile, annotations: Annotations) -> Self {
        let (text, file_start) = (&file.text[..], file.start);
        Scanner { text, file_start, annotations, position: 0, diagnostics: Vec::new() }
    }

    /// The byte `ahead` places on, or 0 past the end.
    pub fn peek(&self, ahead: usize) -> u8 {
        self.text.get(self.position + ahead).copied().unwrap_or(0)
    }

    pub fn at_end(&self) -> bool {
        self.position >= self.text.len()
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.text[self.position..]
    }

    pub fn text_from(&self, start: usize) -> &'a [u8] {
        &self.text[start..self.position]
    }

    pub fn span_from(&self, start: usize) -> Span {
        self.span(start, self.position)
    }

    pub fn span(&self, start: usize, end: usize) -> Span {
        Span { start: self.file_start + start as u32, end: self.file_start + end as u32 }
    }

    #[inline]
    pub fn eat(&mut self, prefix: &[u8]) -> bool {
        let found = self.rest().starts_with(prefix);
        self.position += if found { prefix.len() } else { 0 };
        found
    }

    #[inline]
    pub fn take_while(&mut self, belongs: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = self.rest();
        let length = rest.iter().position(|&byte| !belongs(byte)).unwrap_or(rest.len());
        self.position += length;
        &rest[..length]
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        if self.diagnostics.len() < MAX_SYNTAX_ERRORS {
            self.diagnostics.push(diagnostic);
        }
    }

    /// Skips white space and comments.
    #[inline]
    pub fn skip_blanks(&mut self) {
        loop {
            self.take_while(is_blank);
            if self.rest().starts_with(b"(*") {
                self.skip_comment();
            } else if !self.eat("\u{feff}".as_bytes()) {
                // Joining files with `cat` leaves byte-order marks between them.
                return;
            }
        }
    }

    fn skip_comment(&mut self) {
        let start = self.position;
        let line_comments = self.annotations.allows(Extension::LineComments);
        let mut depth = 0usize;
        loop {
            if line_comments && self.eat(b"(*)") {
                self.take_while(|byte| byte != b'\n' && byte != b'\r');
            } else if self.eat(b"(*") {
                depth += 1;
            } else if self.eat(b"*)") {
                depth -= 1;
            } else if self.at_end() {
                return self.unclosed_comment(start);
            } else {
                self.position += 1;
                self.take_while(|byte| byte != b'(' && byte != b'*');
            }
            if depth == 0 {
                return;
            }
        }
    }

    fn unclosed_comment(&mut self, start: usize) {
        let text = self.text_from(start);
        let help = if text.starts_with(b"(*)") {
            format!("for a line comment, {}", Extension::LineComments.how_to_allow())
        } else {
            "comments nest, so each `(*` inside this one needs its own `*)` too".to_owned()
        };
        let error = Diagnostic::error(UNCLOSED_COMMENT, "this comment is never closed");
        self.report(error.primary(self.span(start, start + 2), "it starts here").help(help));
    }

    /// Reports and skips a character that starts no token.
    pub fn refuse_character(&mut self) {
        let start = self.position;
        if self.peek(0) == 0 || matches!(self.rest(), [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
            self.position = self.text.len();
            let error = Diagnostic::error(BAD_CHARACTER, "this file is not UTF-8 text");
            let help = "if it is source code in UTF-16, save it as UTF-8";
            return self.report(error.primary(self.span(start, start), "").help(help));
        }
        let head = &self.rest()[..self.rest().len().min(4)];
        let character = head.utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next());
        let message = match character {
            Some(c) if c.is_ascii_graphic() => format!("unexpected character `{c}`"),
            Some(c) => format!("unexpected character U+{:04X}", c as u32),
            None => format!("unexpected byte 0x{:02X}", head[0]),
        };
        let help = match character {
            Some('.') => {
                "a real needs digits on both sides of its point, and a long name has no spaces"
            }
            Some('“' | '”' | '„') => "write strings between plain quotes: \"text\"",
            Some('‘' | '’') => "write a type variable with a plain quote: 'a",
            Some('–' | '—' | '−') => "write `-` to subtract and `~` to negate",
            Some(c) if c.is_whitespace() => "this looks like a space but is not: retype it",
            _ => "only comments and strings may hold characters that are not printable ASCII",
        };
        self.position += character.map_or(1, char::len_utf8);
        let error = Diagnostic::error(BAD_CHARACTER, message).primary(self.span_from(start), "");
        self.report(error.help(help));
        if character != Some('.') {
            // The rest of the line most likely repeats the mistake.
            let line = self.rest().iter().take_while(|&&byte| !b"\r\n\"(".contains(&byte));
            self.position += line.count();
        }
    }
}

pub(super) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

pub(crate) fn is_alphanumeric(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'\''
}

//! Splits text into tokens, and reads them one at a time.

use super::ParseError;
use super::names::{continues_name, starts_name, unescape, unspell};

/// Far above what the printer writes, since it names long types and constants.
const DEEPEST_NESTING: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Name,
    Number,
    String,
    Symbol,
    End,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub line: u32,
    pub column: u32,
    /// How many brackets enclose it. A bracket does not enclose itself.
    pub depth: u8,
}

pub(super) type Parsed<T> = Result<T, ParseError>;

impl Token<'_> {
    pub fn error(self, message: impl Into<String>) -> ParseError {
        let (line, column) = (self.line as usize, self.column as usize);
        ParseError { line, column, message: message.into() }
    }

    /// The name in the IR that this token stands for.
    pub fn name(self) -> Parsed<String> {
        unspell(self.text).ok_or_else(|| self.error("this name has a bad escape"))
    }
}

/// The last token is an `End`.
pub(super) fn tokenise(source: &str) -> Parsed<Vec<Token<'_>>> {
    let mut rest = source.strip_prefix('\u{feff}').unwrap_or(source);
    let mut token = Token { kind: Kind::End, text: "", line: 1, column: 1, depth: 0 };
    let mut tokens = Vec::new();
    let mut open: Vec<Token> = Vec::new();
    while !rest.is_empty() {
        let (kind, length) = measure(rest).map_err(|message| token.error(message))?;
        (token.text, rest) = rest.split_at(length);
        if let Some(kind) = kind {
            if let ")" | "}" = token.text {
                let opener = open.pop().map(|opener| opener.text);
                if opener != Some(if token.text == ")" { "(" } else { "{" }) {
                    return Err(token.error(format!("this `{}` closes nothing", token.text)));
                }
            }
            tokens.push(Token { kind, depth: open.len() as u8, ..token });
            if let "(" | "{" = token.text {
                open.push(token);
            }
            if open.len() > DEEPEST_NESTING {
                return Err(token.error(format!("brackets nest at most {DEEPEST_NESTING} deep")));
            }
        }
        (token.line, token.column) = match token.text {
            "\n" => (token.line.saturating_add(1), 1),
            text => (token.line, token.column.saturating_add(text.chars().count() as u32)),
        };
    }
    if let Some(opener) = open.pop() {
        return Err(opener.error(format!("this `{}` is never closed", opener.text)));
    }
    tokens.push(Token { text: "", ..token });
    Ok(tokens)
}

/// The kind and length of the token that `text` starts with. Blanks and comments have no kind.
fn measure(text: &str) -> Result<(Option<Kind>, usize), &'static str> {
    let bytes = text.as_bytes();
    let run = |from: usize, wanted: fn(u8) -> bool| {
        from + bytes[from..].iter().take_while(|&&byte| wanted(byte)).count()
    };
    let name = |end: usize| match bytes.get(end) {
        Some(b'#') => (Some(Kind::Name), run(end + 1, |byte| byte.is_ascii_digit())),
        _ => (Some(Kind::Name), end),
    };
    Ok(match bytes {
        [b' ' | b'\t' | b'\r' | b'\n' | b';', ..] => (None, 1),
        [b'/', b'/', ..] => (None, run(0, |byte| byte != b'\n')),
        [b'-' | b'=', b'>', ..] => (Some(Kind::Symbol), 2),
        [b'(' | b')' | b'{' | b'}' | b',' | b':' | b'=' | b'@' | b'&' | b'*', ..] => {
            (Some(Kind::Symbol), 1)
        }
        [b'"', ..] => (Some(Kind::String), quoted_length(bytes)?),
        [b'`', ..] => name(quoted_length(bytes)?),
        [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => {
            (Some(Kind::Number), run(1, |byte| continues_name(byte) || b"+-".contains(&byte)))
        }
        [first, ..] if starts_name(*first) => name(run(0, continues_name)),
        _ => return Err("this character means nothing here"),
    })
}

fn quoted_length(bytes: &[u8]) -> Result<usize, &'static str> {
    let mut escaped = false;
    for (index, &byte) in bytes.iter().enumerate().skip(1).take_while(|(_, byte)| **byte != b'\n') {
        if byte == bytes[0] && !escaped {
            return Ok(index + 1);
        }
        escaped = byte == b'\\' && !escaped;
    }
    Err("this quotation is not closed on its line")
}

/// Reads one declaration. The last of its tokens is the one that follows it, and is never consumed.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(pub &'a [Token<'a>]);

impl<'a> Cursor<'a> {
    pub fn ahead(&self, distance: usize) -> Token<'a> {
        match self.0[distance.min(self.0.len() - 1)..] {
            [token, _, ..] => token,
            _ => Token { kind: Kind::End, text: "", ..self.0[self.0.len() - 1] },
        }
    }

    pub fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    pub fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        self.0 = &self.0[usize::from(token.kind != Kind::End)..];
        token
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().text == text;
        if found {
            self.advance();
        }
        found
    }

    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        let found = match self.0[0].text {
            "" => "the end of the text".to_owned(),
            text => format!("`{text:.40}`"),
        };
        Err(self.peek().error(format!("expected {what}, found {found}")))
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    pub fn take(&mut self, kind: Kind, what: &str) -> Parsed<Token<'a>> {
        if self.peek().kind == kind { Ok(self.advance()) } else { self.expected(what) }
    }

    pub fn finish(&mut self) -> Parsed<()> {
        self.take(Kind::End, "a declaration").map(drop)
    }

    pub fn index<N: std::str::FromStr>(&mut self) -> Parsed<N> {
        let token = self.take(Kind::Number, "a number")?;
        token.text.parse().map_err(|_| token.error("this number is out of range"))
    }

    pub fn bytes(&mut self) -> Parsed<Vec<u8>> {
        let token = self.take(Kind::String, "a string")?;
        let bytes = unescape(&token.text[1..token.text.len() - 1]);
        bytes.ok_or_else(|| token.error("this string has a bad escape"))
    }

    pub fn string(&mut self) -> Parsed<String> {
        let token = self.peek();
        String::from_utf8(self.bytes()?).map_err(|_| token.error("this string is not UTF-8"))
    }

    /// Items with commas between them, inside brackets such as `["(", ")"]`.
    pub fn list<T, C: Default + Extend<T>>(
        &mut self,
        [open, close]: [&str; 2],
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<C> {
        self.expect(open)?;
        let mut items = C::default();
        while !self.eat(close) {
            items.extend([item(self)?]);
            if self.peek().text != close && !self.eat(",") {
                return self.expected(&format!("`,` or `{close}`"));
            }
        }
        Ok(items)
    }
}

pub(super) const PARENS: [&str; 2] = ["(", ")"];
pub(super) const BRACES: [&str; 2] = ["{", "}"];

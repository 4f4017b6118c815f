//! Special constants (the Definition, section 2.2).

use dashu_int::{IBig, UBig};

use super::scanner::{Scanner, is_blank};
use crate::annotations::Extension;
use crate::ast::Literal;
use crate::diagnostic::{Code, Diagnostic};

const BAD_ESCAPE: Code = Code("bad-escape");
const BAD_CHARACTER_CONSTANT: Code = Code("bad-character-constant");
const UNCLOSED_STRING: Code = Code("unclosed-string");

impl Scanner<'_> {
    pub(super) fn number(&mut self) -> Literal {
        let start = self.position;
        let negative = self.eat(b"~");
        let (is_word, radix) = self.number_prefix(negative);
        let digits_start = self.position;
        self.skip_digits(radix);
        let digits = self.text_from(digits_start);
        let is_real = !is_word && radix == 10 && self.skip_fraction_and_exponent();
        let text = self.text_from(start);
        if text.contains(&b'_') && !self.annotations.allows(Extension::ExtendedNumConsts) {
            self.report(Extension::ExtendedNumConsts.refusal(self.span_from(start)));
        }
        if is_real {
            let text = String::from_utf8_lossy(text);
            return Literal::Real(text.replace('_', "").replace('~', "-").into());
        }
        let digits = str::from_utf8(digits).expect("digits are ASCII");
        let magnitude = match u64::from_str_radix(digits, radix) {
            Ok(small) => UBig::from(small),
            Err(_) => UBig::from_str_radix(&digits.replace('_', ""), radix).expect("digits"),
        };
        match (is_word, negative) {
            (true, _) => Literal::Word(magnitude),
            (false, true) => Literal::Int(-IBig::from(magnitude)),
            (false, false) => Literal::Int(IBig::from(magnitude)),
        }
    }

    /// Skips `0x` or the like, and says whether the number is a word and what its radix is.
    /// A prefix with no digit after it is not one: `0wz` is `0` and `wz`.
    fn number_prefix(&mut self, negative: bool) -> (bool, u32) {
        let binary = self.annotations.allows(Extension::ExtendedNumConsts);
        let (length, is_word, radix) = match self.rest() {
            [b'0', b'w', b'x', ..] => (3, true, 16),
            [b'0', b'w', b'b', ..] if binary => (3, true, 2),
            [b'0', b'w', ..] => (2, true, 10),
            [b'0', b'x', ..] => (2, false, 16),
            [b'0', b'b', ..] if binary => (2, false, 2),
            _ => return (false, 10),
        };
        if is_word && negative || !is_digit(self.peek(length), radix) {
            return (false, 10);
        }
        self.position += length;
        (is_word, radix)
    }

    /// Skips digits, and underscores between them.
    fn skip_digits(&mut self, radix: u32) {
        loop {
            self.take_while(|byte| is_digit(byte, radix));
            let underscores = self.rest().iter().take_while(|&&byte| byte == b'_').count();
            if !is_digit(self.peek(underscores), radix) {
                return;
            }
            self.position += underscores;
        }
    }

    /// Says whether there was either.
    fn skip_fraction_and_exponent(&mut self) -> bool {
        let start = self.position;
        if let [b'.', b'0'..=b'9', ..] = self.rest() {
            self.position += 1;
            self.skip_digits(10);
        }
        if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'~', b'0'..=b'9', ..] = self.rest() {
            self.position += 2;
            self.skip_digits(10);
        }
        self.position > start
    }

    pub(super) fn character(&mut self) -> Literal {
        let (start, errors) = (self.position, self.diagnostics.len());
        self.position += 1;
        let codes = self.string();
        if codes.len() != 1 && self.diagnostics.len() == errors {
            let message = "a character constant must hold exactly one character";
            let label = format!("this holds {}", codes.len());
            let note = (!self.text_from(start).is_ascii())
                .then_some("a `char` is one byte, so keep text outside ASCII in a string");
            let error = Diagnostic::error(BAD_CHARACTER_CONSTANT, message);
            self.report(error.primary(self.span_from(start), label).maybe_help(note));
        }
        Literal::Char(codes.first().copied().unwrap_or(0))
    }

    /// The character codes of the string constant that starts here.
    pub fn string(&mut self) -> Vec<u32> {
        let start = self.position;
        self.position += 1;
        let mut codes = Vec::new();
        loop {
            let plain = self.take_while(|byte| !matches!(byte, ..b' ' | b'"' | b'\\' | 0x7f));
            codes.extend(plain.iter().map(|&byte| u32::from(byte)));
            match self.rest() {
                [b'"', ..] => {
                    self.position += 1;
                    return codes;
                }
                [b'\\', ..] => codes.extend(self.escape()),
                [] | [b'\n' | b'\r', ..] => {
                    let error = Diagnostic::error(UNCLOSED_STRING, "this string is not closed")
                        .primary(self.span_from(start), "its line ends before a closing `\"`")
                        .help("write `\\n` for a newline, or put `\\` on both sides of a break");
                    self.report(error);
                    return codes;
                }
                &[control, ..] => {
                    self.position += 1;
                    let escape = if control == b'\t' { "t" } else { &format!("{control:03}") };
                    let message = "a string cannot hold a control character as it is";
                    self.bad_escape(self.position - 1, message, &format!("write `\\{escape}`"));
                }
            }
        }
    }

    /// Gives `None` for a gap, `\ \`, and after an error.
    fn escape(&mut self) -> Option<u32> {
        let start = self.position;
        self.position += 1;
        let (length, code) = match *self.rest() {
            [] => return None,
            [b'a', ..] => (1, Some(7)),
            [b'b', ..] => (1, Some(8)),
            [b't', ..] => (1, Some(9)),
            [b'n', ..] => (1, Some(10)),
            [b'v', ..] => (1, Some(11)),
            [b'f', ..] => (1, Some(12)),
            [b'r', ..] => (1, Some(13)),
            [quoted @ (b'"' | b'\\'), ..] => (1, Some(u32::from(quoted))),
            [b'^', letter @ b'@'..=b'_', ..] => (2, Some(u32::from(letter - b'@'))),
            [b'0'..=b'9', ..] => (3, self.escape_digits(0..3, 10)),
            [b'u', ..] => (5, self.escape_digits(1..5, 16)),
            [b'U', ..] => (9, self.escape_digits(1..9, 16)),
            [first, ..] if is_blank(first) => {
                self.take_while(is_blank);
                if !self.eat(b"\\") {
                    let help = "end the gap with a second `\\`, or write `\\\\` for a backslash";
                    self.bad_escape(start, "this gap in a string is not closed", help);
                }
                return None;
            }
            _ => (1, None),
        };
        if code.is_some() {
            self.position += length;
        } else {
            self.position += usize::from(self.peek(0).is_ascii_graphic());
            let help = r#"the escapes are \a \b \t \n \v \f \r \" \\ \^C \ddd \uxxxx \Uxxxxxxxx"#;
            self.bad_escape(start, "unknown escape sequence", help);
        }
        code
    }

    fn escape_digits(&self, mut places: std::ops::Range<usize>, radix: u32) -> Option<u32> {
        places
            .try_fold(0, |code, at| Some(code * radix + char::from(self.peek(at)).to_digit(radix)?))
    }

    fn bad_escape(&mut self, start: usize, message: &str, help: &str) {
        let error = Diagnostic::error(BAD_ESCAPE, message).primary(self.span_from(start), "");
        self.report(error.help(help));
    }
}

fn is_digit(byte: u8, radix: u32) -> bool {
    char::from(byte).is_digit(radix)
}

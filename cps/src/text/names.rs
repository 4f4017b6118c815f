//! How names and strings are spelt.

use super::words::{KEYWORDS, TYPE_FORMERS, TYPES};
use rustc_hash::FxHashMap;

pub(super) fn starts_name(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

pub(super) fn continues_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_'.".contains(&byte)
}

/// Gives out distinct spellings within one namespace: `loop`, then `loop#1`.
#[derive(Default)]
pub(super) struct Namespace<'a>(FxHashMap<&'a str, u32>);

impl<'a> Namespace<'a> {
    pub fn spell(&mut self, name: &'a str) -> String {
        let plain =
            name.bytes().next().is_some_and(starts_name) && name.bytes().all(continues_name);
        let base = if plain { name.to_owned() } else { quote(name.as_bytes(), '`') };
        let uses = self.0.entry(name).or_insert_with(|| is_reserved(name).into());
        *uses += 1;
        if *uses == 1 { base } else { format!("{base}#{}", *uses - 1) }
    }
}

/// Whether the name is a fixed word, or one that the printer makes up.
fn is_reserved(name: &str) -> bool {
    let numbered = name.strip_prefix(['v', 't', 'c']).is_some_and(|n| n.parse::<u32>().is_ok());
    numbered
        || [KEYWORDS, TYPE_FORMERS, &["undefined", "true", "false", "_"]].concat().contains(&name)
        || TYPES.iter().any(|entry| entry.0 == name)
}

/// The name that a spelling stands for.
pub(super) fn unspell(spelling: &str) -> Option<String> {
    match spelling.strip_prefix('`') {
        Some(rest) => String::from_utf8(unescape(rest.rsplit_once('`')?.0)?).ok(),
        None => spelling.split('#').next().map(str::to_owned),
    }
}

pub(super) fn quote(bytes: &[u8], mark: char) -> String {
    let mut text = String::from(mark);
    for &byte in bytes {
        match char::from(byte) {
            '\n' => text += "\\n",
            '\t' => text += "\\t",
            c if c == '\\' || c == mark => text.extend(['\\', c]),
            c @ ' '..='~' => text.push(c),
            _ => text += &format!("\\x{byte:02x}"),
        }
    }
    text.push(mark);
    text
}

/// The bytes that the text between two quotation marks stands for.
pub(super) fn unescape(text: &str) -> Option<Vec<u8>> {
    let mut input = text.bytes();
    let mut bytes = Vec::new();
    while let Some(byte) = input.next() {
        bytes.push(match byte {
            b'\\' => match input.next()? {
                b'n' => b'\n',
                b't' => b'\t',
                b'x' => {
                    let mut digit = || char::from(input.next()?).to_digit(16);
                    (digit()? * 16 + digit()?) as u8
                }
                mark @ (b'\\' | b'"' | b'`') => mark,
                _ => return None,
            },
            _ => byte,
        });
    }
    Some(bytes)
}

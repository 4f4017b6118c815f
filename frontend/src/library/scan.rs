//! Finds the names that library files declare, without parsing them. `build.rs` uses it too.
//!
//! A declaration counts if it starts in column 0. A test compares the result with the parser's.

use std::borrow::Cow;
use std::path::Path;
use std::{fs, io};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Value,
    /// Of a datatype or an exception.
    Constructor,
    Type,
    Structure,
    Signature,
    Functor,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub name: Cow<'static, str>,
    pub kind: Kind,
    /// A place in the list of files.
    pub file: u32,
}

/// The path and text of each `.sml` file under `root`, sorted by path.
pub fn read_files(root: &Path) -> io::Result<Vec<(String, Vec<u8>)>> {
    let (mut folders, mut files) = (vec![String::new()], Vec::new());
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(root.join(&folder))? {
            let entry = entry?;
            let path = format!("{folder}{}", entry.file_name().display());
            if entry.path().is_dir() {
                folders.push(path + "/");
            } else if path.ends_with(".sml") {
                files.push((path, fs::read(entry.path())?));
            }
        }
    }
    files.sort();
    Ok(files)
}

/// Sorted by name.
pub fn index(files: &[(String, Vec<u8>)]) -> Vec<Entry> {
    let mut entries = Vec::new();
    for (file, (_, text)) in (0..).zip(files) {
        let text = String::from_utf8_lossy(text);
        let mut keyword = "";
        for phrase in phrases(&text) {
            let (&first, rest) = phrase.split_first().expect("a phrase has a first word");
            keyword = if first == "and" { keyword } else { first };
            let entry =
                |(name, kind): (&str, _)| Entry { name: name.to_owned().into(), kind, file };
            entries.extend(declared(keyword, rest).into_iter().map(entry));
        }
    }
    entries.sort();
    entries
}

/// The names that `keyword` followed by `words` declares.
fn declared<'a>(keyword: &str, words: &[&'a str]) -> Vec<(&'a str, Kind)> {
    let words: Vec<_> =
        words.iter().copied().filter(|word| !["op", "rec"].contains(word)).collect();
    let is_name = |word: &&&str| !word.starts_with(['\'', '(', ',', ')', '_']);
    let kind = match keyword {
        "val" | "fun" => Kind::Value,
        "exception" => Kind::Constructor,
        "type" | "datatype" | "withtype" => Kind::Type,
        "structure" => Kind::Structure,
        "signature" => Kind::Signature,
        "functor" => Kind::Functor,
        _ => return Vec::new(),
    };
    let name = words.iter().find(is_name).filter(|&&word| word != "=" && word != ":");
    let mut names: Vec<_> = name.map(|&name| (name, kind)).into_iter().collect();
    if keyword == "datatype" {
        let starts = words.windows(2).filter(|pair| matches!(pair[0], "=" | "|"));
        let constructors =
            starts.map(|pair| pair[1]).filter(|&word| word != "datatype" && word != "|");
        names.extend(constructors.map(|name| (name, Kind::Constructor)));
    }
    names
}

/// The words of `text`, split before each one that is in column 0.
fn phrases(text: &str) -> Vec<Vec<&str>> {
    let bytes = text.as_bytes();
    let is_alphanumeric = |byte: &u8| byte.is_ascii_alphanumeric() || b"_'".contains(byte);
    let is_symbolic = |byte: &u8| b"!%&$#+-/:<=>?@\\~`^|*".contains(byte);
    let mut phrases: Vec<Vec<&str>> = Vec::new();
    let (mut at, mut comment_depth) = (0, 0);
    while at < bytes.len() {
        let (start, rest) = (at, &bytes[at..]);
        let (length, is_word) = match rest {
            [b'(', b'*', ..] => {
                comment_depth += 1;
                (2, false)
            }
            [b'*', b')', ..] if comment_depth > 0 => {
                comment_depth -= 1;
                (2, false)
            }
            [first, ..] if comment_depth > 0 || !first.is_ascii_graphic() => (1, false),
            [b'"', ..] => (string_length(rest), false),
            [first, ..] if is_symbolic(first) => {
                (rest.iter().take_while(|byte| is_symbolic(byte)).count(), true)
            }
            _ => (rest.iter().take_while(|byte| is_alphanumeric(byte)).count().max(1), true),
        };
        at += length;
        match phrases.last_mut() {
            _ if !is_word => {}
            Some(phrase) if bytes[start - 1] != b'\n' => phrase.push(&text[start..at]),
            _ => phrases.push(vec![&text[start..at]]),
        }
    }
    phrases
}

fn string_length(text: &[u8]) -> usize {
    let mut at = 1;
    loop {
        at += match text.get(at..).unwrap_or_default() {
            [] | [b'"', ..] => return at + 1,
            [b'\\', b'^', ..] => 3,
            [b'\\', gap @ ..] => {
                2 + gap.iter().take_while(|byte| byte.is_ascii_whitespace()).count()
            }
            _ => 1,
        };
    }
}

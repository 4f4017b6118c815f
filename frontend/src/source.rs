//! Source files and positions in them.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock, RwLock};

use crate::diagnostic::{Code, Diagnostic};

const TOO_LARGE: Code = Code("too-large");

/// A range of bytes. All files share one space of offsets, so a span also names its file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The position of what has no source text, such as the built-in environment.
    pub const NONE: Span = Span { start: 0, end: 0 };

    /// From the start of `self` to the end of `last`, in the same file.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }
}

/// The text of one file. It is bytes, because comments in old code are often not UTF-8.
pub struct SourceFile {
    /// The path as messages show it.
    pub name: Arc<str>,
    pub text: Cow<'static, [u8]>,
    /// The offset of the first byte of `text`.
    pub start: u32,
    line_starts: OnceLock<Vec<u32>>,
}

impl SourceFile {
    /// Where `span` lies in `text`.
    pub fn range(&self, span: Span) -> Range<usize> {
        (span.start - self.start) as usize..(span.end - self.start) as usize
    }

    /// The line, counted from 0, that holds the byte at `index` of `text`.
    pub fn line_of(&self, index: usize) -> usize {
        self.line_starts().partition_point(|&start| start as usize <= index) - 1
    }

    /// Where `line` lies in `text`, without its terminator.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let starts = self.line_starts();
        let start = starts[line] as usize;
        let rest = &self.text[start..starts.get(line + 1).map_or(self.text.len(), |&n| n as usize)];
        let rest = rest.strip_suffix(b"\n").unwrap_or(rest);
        start..start + rest.strip_suffix(b"\r").unwrap_or(rest).len()
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let text = &self.text[..];
            let ends_line =
                |i: usize| text[i] == b'\n' || text[i] == b'\r' && text.get(i + 1) != Some(&b'\n');
            let starts = (0..text.len()).filter(|&i| ends_line(i)).map(|i| i as u32 + 1);
            std::iter::once(0).chain(starts).collect()
        })
    }
}

/// A position as people read it. Lines and columns count from 1, and columns count characters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub file: Arc<str>,
    pub line: u32,
    pub column: u32,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// Every file read so far. Files can be added through a shared reference, since the Basis is
/// loaded while the program is elaborated.
#[derive(Default)]
pub struct SourceMap {
    files: RwLock<Vec<Arc<SourceFile>>>,
}

impl SourceMap {
    /// Adds a file, dropping its byte-order mark. Fails once 4 GiB of text are in use.
    pub fn add(
        &self,
        name: &str,
        text: impl Into<Cow<'static, [u8]>>,
    ) -> Result<Arc<SourceFile>, Box<Diagnostic>> {
        let mut text = text.into();
        if let Some(rest) = text.strip_prefix("\u{feff}".as_bytes()) {
            text = Cow::Owned(rest.to_vec());
        }
        let mut files = self.files.write().expect("adding a file does not panic");
        // The gap keeps the end of one file apart from the start of the next.
        let start = files.last().map_or(0, |last| last.start as usize + last.text.len()) + 1;
        if u32::try_from(start + text.len()).is_err() {
            let message = format!("`{name}` takes the program past the limit of 4 GiB of source");
            return Err(Box::new(Diagnostic::error(TOO_LARGE, message)));
        }
        let (name, start) = (name.into(), start as u32);
        let file = Arc::new(SourceFile { name, text, start, line_starts: OnceLock::new() });
        files.push(file.clone());
        Ok(file)
    }

    /// In the order in which they were added.
    pub fn files(&self) -> Vec<Arc<SourceFile>> {
        self.files.read().expect("adding a file does not panic").clone()
    }

    /// The file that holds `span`, or `None` for [`Span::NONE`].
    pub fn file(&self, span: Span) -> Option<Arc<SourceFile>> {
        let files = self.files.read().expect("adding a file does not panic");
        let after = files.partition_point(|file| file.start <= span.start);
        Some(files[after.checked_sub(1)?].clone())
    }

    /// The file name and line at which `span` starts. Unlike [`Self::locate`], it takes no time
    /// that grows with the length of the line.
    pub fn line(&self, span: Span) -> Option<(Arc<str>, u32)> {
        let file = self.file(span)?;
        Some((file.name.clone(), file.line_of(file.range(span).start) as u32 + 1))
    }

    /// Where `span` starts.
    pub fn locate(&self, span: Span) -> Option<Location> {
        let file = self.file(span)?;
        let index = file.range(span).start;
        let line = file.line_of(index);
        let before = String::from_utf8_lossy(&file.text[file.line_range(line).start..index]);
        let column = before.chars().count() as u32 + 1;
        Some(Location { file: file.name.clone(), line: line as u32 + 1, column })
    }

    /// The source text of `span`.
    pub fn snippet(&self, span: Span) -> String {
        let text = |file: Arc<SourceFile>| {
            String::from_utf8_lossy(&file.text[file.range(span)]).into_owned()
        };
        self.file(span).map(text).unwrap_or_default()
    }
}

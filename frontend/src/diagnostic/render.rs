//! Diagnostics as text, with excerpts of the source.

use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::{Diagnostic, Label, Severity};
use crate::source::{SourceFile, SourceMap};

impl Diagnostic {
    /// The message as a terminal shows it, ending in a newline.
    pub fn render(&self, sources: &SourceMap, colour: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let mut group = Group::with_title(level.primary_title(&self.message).id(self.code.0));
        for (file, labels) in self.labels_by_file(sources) {
            let excerpt = Excerpt::around(&file, &labels);
            let annotations = labels.iter().map(|label| {
                let kind =
                    if label.primary { AnnotationKind::Primary } else { AnnotationKind::Context };
                let Range { start, end } = file.range(label.span);
                kind.span(excerpt.offset(start)..excerpt.offset(end))
                    .label((!label.message.is_empty()).then_some(label.message.as_str()))
            });
            let snippet = Snippet::source(excerpt.text_before(excerpt.range.end))
                .path(file.name.to_string())
                .line_start(excerpt.first_line + 1);
            group = group.element(snippet.annotations(annotations));
        }
        let notes = self.notes.iter().map(|note| Level::NOTE.message(note));
        let help = self.help.iter().map(|help| Level::HELP.message(help));
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group.elements(notes.chain(help))]) + "\n"
    }

    /// The file of the primary label comes first.
    fn labels_by_file(&self, sources: &SourceMap) -> Vec<(Arc<SourceFile>, Vec<&Label>)> {
        let mut labels: Vec<_> = self.labels.iter().collect();
        labels.sort_by_key(|label| !label.primary);
        let mut files: Vec<(Arc<SourceFile>, Vec<&Label>)> = Vec::new();
        for label in labels {
            let Some(file) = sources.file(label.span) else { continue };
            match files.iter_mut().find(|(seen, _)| Arc::ptr_eq(seen, &file)) {
                Some((_, labels)) => labels.push(label),
                None => files.push((file, vec![label])),
            }
        }
        files
    }
}

/// The whole lines of a file that some labels touch.
struct Excerpt<'a> {
    file: &'a SourceFile,
    range: Range<usize>,
    first_line: usize,
}

impl<'a> Excerpt<'a> {
    fn around(file: &'a SourceFile, labels: &[&Label]) -> Self {
        let ranges = labels.iter().map(|label| file.range(label.span));
        let first_line = file.line_of(ranges.clone().map(|range| range.start).min().unwrap_or(0));
        let last_line = file.line_of(ranges.map(|range| range.end).max().unwrap_or(0));
        let range = file.line_range(first_line).start..file.line_range(last_line).end;
        Excerpt { file, range, first_line }
    }

    /// The excerpt up to the file's byte `end`, as UTF-8 with plain newlines.
    fn text_before(&self, end: usize) -> String {
        let text = String::from_utf8_lossy(&self.file.text[self.range.start..end]);
        text.replace("\r\n", "\n").replace('\r', "\n")
    }

    fn offset(&self, index: usize) -> usize {
        self.text_before(index.min(self.range.end)).len()
    }
}

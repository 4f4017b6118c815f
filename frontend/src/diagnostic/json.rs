//! Diagnostics for editors and other programs.

use serde_json::{Value, json};

use super::{Diagnostic, Label};
use crate::source::{SourceMap, Span};

impl Diagnostic {
    /// One line, as `docs/diagnostics.md` describes it.
    pub fn to_json(&self, sources: &SourceMap) -> String {
        let mut labels: Vec<_> = self.labels.iter().collect();
        labels.sort_by_key(|label| !label.primary);
        let labels: Vec<_> = labels.iter().filter_map(|label| label.to_json(sources)).collect();
        let object = json!({
            "severity": if self.is_error() { "error" } else { "warning" },
            "code": self.code.0,
            "message": self.message,
            "labels": labels,
            "notes": self.notes,
            "help": self.help,
            "rendered": self.render(sources, false),
        });
        format!("{object}\n")
    }
}

impl Label {
    fn to_json(&self, sources: &SourceMap) -> Option<Value> {
        let start = sources.locate(self.span)?;
        let end = sources.locate(Span { start: self.span.end, ..self.span })?;
        Some(json!({
            "file": &*start.file,
            "start": { "line": start.line, "column": start.column },
            "end": { "line": end.line, "column": end.column },
            "primary": self.primary,
            "message": self.message,
        }))
    }
}

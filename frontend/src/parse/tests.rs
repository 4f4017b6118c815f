mod errors;
mod parallel;
mod recovery;
mod text;
mod trees;

use expect_test::Expect;

use super::*;
use crate::source::SourceMap;

/// The tree of `text`, or else its errors.
fn outcome(text: &[u8], annotations: Annotations) -> String {
    let sources = SourceMap::default();
    let source = sources.add("test.sml", text.to_vec()).unwrap();
    let Parsed { file, errors, .. } = parse(&source, annotations, standard_fixities());
    if errors.is_empty() {
        return file.to_string();
    }
    errors.iter().map(|error| error.render(&sources, false)).collect()
}

fn check(text: &str, expected: Expect) {
    expected.assert_eq(&outcome(text.as_bytes(), Annotations::default()));
}

fn check_extended(text: &str, expected: Expect) {
    expected.assert_eq(&outcome(text.as_bytes(), Annotations::default().for_pml()));
}

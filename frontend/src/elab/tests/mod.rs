//! Programs, and all that the type checker says about them.

mod accepted;
mod declarations;
mod expressions;
mod limits;
mod modules;
mod names;
mod patterns;
mod signatures;

use std::fs;

use expect_test::Expect;

use crate::{Options, Session};

/// The diagnostics for `source`, in a file that has these ML Basis annotations.
fn diagnostics(annotations: &[&str], source: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let annotations: String = annotations.iter().map(|text| format!("\"{text}\" ")).collect();
    let project =
        format!("$(SML_LIB)/basis/basis.mlb ann \"allowFFI true\" {annotations} in a.sml end");
    fs::write(folder.path().join("a.mlb"), project).unwrap();
    fs::write(folder.path().join("a.sml"), source).unwrap();
    let mut session = Session::new(Options::default());
    let is_rejected = session.check(&folder.path().join("a.mlb")).is_err();
    let text = session.render_diagnostics(false);
    assert_eq!(is_rejected, text.contains("error["));
    text.replace(&format!("{}/", folder.path().display()), "")
}

#[track_caller]
fn check(source: &str, expected: Expect) {
    check_with(&[], source, expected);
}

#[track_caller]
fn check_with(annotations: &[&str], source: &str, expected: Expect) {
    expected.assert_eq(&diagnostics(annotations, source));
}

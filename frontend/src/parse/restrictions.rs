//! The syntactic restrictions that need no environment (the Definition, sections 2.9 and 3.5).

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Parser;
use crate::ast::{Clause, Exp, ExpKind, Ident};
use crate::diagnostic::{Code, Diagnostic};
use crate::symbol::Symbol;

const DUPLICATE_NAME: Code = Code("duplicate-name");
const SPECIAL_NAME: Code = Code("special-name");
const CLAUSE_MISMATCH: Code = Code("clause-mismatch");
const RECURSIVE_VALUE: Code = Code("recursive-value");

/// An error for each name that one binding or record gives twice.
pub(crate) fn duplicates(what: &str, names: impl Iterator<Item = Ident>) -> Vec<Diagnostic> {
    if names.size_hint().1.is_some_and(|count| count < 2) {
        return Vec::new();
    }
    let mut seen = FxHashMap::with_capacity_and_hasher(names.size_hint().0, FxBuildHasher);
    let repeated = |Ident { name, span }| {
        let first = seen.insert(name, span)?;
        let error =
            Diagnostic::error(DUPLICATE_NAME, format!("the {what} `{name}` is given twice"));
        Some(error.primary(span, "again here").secondary(first, "first here"))
    };
    names.filter_map(repeated).collect()
}

impl Parser<'_> {
    pub(super) fn check_distinct(&mut self, what: &str, names: impl Iterator<Item = Ident>) {
        for error in duplicates(what, names) {
            self.report(error);
        }
    }

    pub(super) fn check_labels<Field>(&mut self, fields: &[(Ident, Field)]) {
        self.check_distinct("field", fields.iter().map(|field| field.0));
    }

    pub(super) fn check_value_name(&mut self, Ident { name, span }: Ident) {
        if matches!(name, Symbol::TRUE | Symbol::FALSE | Symbol::NIL | Symbol::CONS | Symbol::REF) {
            let help = (name == Symbol::CONS)
                .then_some("to match a list, put parentheses around the pattern: `f (x :: xs)`");
            let error = Diagnostic::error(SPECIAL_NAME, format!("`{name}` cannot be redefined"));
            self.report(error.primary(span, "").maybe_help(help));
        }
    }

    pub(super) fn check_constructor_name(&mut self, name: Ident) {
        self.check_value_name(name);
        if name.name == Symbol::IT {
            let error = Diagnostic::error(SPECIAL_NAME, "`it` cannot be a constructor");
            self.report(error.primary(name.span, ""));
        }
    }

    pub(super) fn check_recursive_value(&mut self, mut exp: &Exp) {
        while let ExpKind::Typed(inner, _) = &exp.kind {
            exp = inner;
        }
        if !matches!(exp.kind, ExpKind::Fn(_)) {
            let error = Diagnostic::error(RECURSIVE_VALUE, "`val rec` can only define a function");
            self.report(error.primary(exp.span, "this must be a `fn` expression"));
        }
    }

    pub(super) fn check_clauses_agree(
        &mut self,
        (name, first): (Ident, &Clause),
        (other_name, other): (Ident, &Clause),
    ) {
        let error = if other_name.name == Symbol::CONS {
            return self.check_value_name(other_name);
        } else if other_name.name != name.name {
            Diagnostic::error(CLAUSE_MISMATCH, "these clauses define different functions")
                .primary(other_name.span, format!("this defines `{}`", other_name.name))
                .secondary(name.span, format!("the first clause defines `{}`", name.name))
                .help("use the same name in each clause, or start another function with `and`")
        } else if other.params.len() != first.params.len() {
            let params = |clause: &Clause| {
                let count = clause.params.len();
                (clause.params[0].span.to(clause.params[count - 1].span), count)
            };
            let ((first_span, first_count), (span, count)) = (params(first), params(other));
            Diagnostic::error(CLAUSE_MISMATCH, "these clauses have different numbers of parameters")
                .primary(span, format!("this clause has {count}"))
                .secondary(first_span, format!("the first clause has {first_count}"))
                .help("a constructor and its argument need parentheses, as in `f (SOME x)`")
        } else {
            return;
        };
        self.report(error);
    }
}

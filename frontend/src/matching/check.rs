//! Warns of inexhaustive matches, redundant rules and guards that read an ambiguous variable.
//!
//! Walks the decision tree of each match without building it. When a test has a default branch, a row
//! that ignores the test is reachable only if it is reachable there, and the same goes for a missing
//! value. So the other branches drop those questions, which keeps real matches linear.

use super::missing::{self, Fact};
use super::rows::{Head, Key, Place, Places, Row};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::source::Span;
use crate::typed::*;
use crate::with_stack;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use std::collections::VecDeque;

/// The problem is NP-hard, so the search of one match gives up after this many visits to rows.
const VISITS_PER_RULE: usize = 64;
const BASE_VISITS: usize = 1_000_000;
const MISSING_SHOWN: usize = 4;

/// The diagnostics for every match and binding, in source order.
pub fn check(program: &Program) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for data in program.matches.values() {
        let rules: Vec<_> = data.rules.iter().map(|rule| (&rule.pats[..], rule.guard)).collect();
        check_rules(program, &rules, data.span, data.checks, "match", &mut found);
    }
    let local = program.exprs.values().flat_map(|expr| match &expr.kind {
        ExprKind::Let(decls, _) => &decls[..],
        _ => &[],
    });
    for decl in program.decls.iter().chain(local) {
        if let Decl::Val { pat, checks, .. } = decl {
            let (rules, span) = ([(std::slice::from_ref(pat), None)], program.pats[*pat].span);
            check_rules(program, &rules, span, *checks, "binding", &mut found);
        }
    }
    // A functor's body is here once per application.
    found.sort_by_key(|diagnostic| (diagnostic.span(), diagnostic.code.0));
    found.dedup_by_key(|diagnostic| (diagnostic.span(), diagnostic.code));
    found
}

type Rules<'r> = [(&'r [Pat], Option<Expr>)];

fn check_rules(
    program: &Program,
    rules: &Rules,
    span: Span,
    checks: Checks,
    noun: &str,
    found: &mut Vec<Diagnostic>,
) {
    let is_trivial = |pats: &[Pat]| pats.iter().all(|&pat| program.is_inert(pat));
    if checks == Checks::NONE || matches!(rules, [(pats, None)] if is_trivial(pats)) {
        return;
    }
    let mut search = Search {
        program,
        rules,
        places: Places::new(program),
        reached: vec![false; rules.len()],
        watched: rules.iter().map(|rule| guard_variables(program, rule.0, rule.1)).collect(),
        ambiguous: vec![None; rules.len()],
        facts: Vec::new(),
        missing: Vec::new(),
        visits_left: BASE_VISITS + VISITS_PER_RULE * rules.len(),
    };
    let rows = rules.iter().enumerate().map(|(n, rule)| (search.places.row(n, rule.0), true));
    let rows = rows.collect();
    search.explore(rows, checks.inexhaustive != Level::Ignore, None);

    if let (Some(severity), false) = (severity(checks.inexhaustive), search.missing.is_empty()) {
        let more = if search.missing.len() > MISSING_SHOWN { ", and more" } else { "" };
        search.missing.truncate(MISSING_SHOWN);
        let guarded = rules.iter().any(|rule| rule.1.is_some());
        let message = format!("this {noun} is not exhaustive");
        let diagnostic = Diagnostic::new(severity, Code("inexhaustive-match"), message)
            .primary(span, format!("missing `{}`{more}", search.missing.join("`, `")))
            .maybe_help(guarded.then_some("a rule with a guard may fail, so it covers nothing"));
        found.push(diagnostic);
    }
    for (index, (pats, guard)) in rules.iter().enumerate() {
        let span = program.pats[pats[0]].span.to(program.pats[pats[pats.len() - 1]].span);
        let is_redundant = !search.reached[index] && search.visits_left > 0;
        if let (Some(severity), true) = (severity(checks.redundant), is_redundant) {
            let diagnostic =
                Diagnostic::new(severity, Code("redundant-rule"), "this rule is redundant");
            found.push(diagnostic.primary(span, "earlier rules match everything that this does"));
        }
        if let (Some(var), Some(guard)) = (search.ambiguous[index], guard) {
            let name = program.vars[var].name;
            let message = format!("this guard reads `{name}`, which may be bound in two places");
            let diagnostic = Diagnostic::warning(Code("ambiguous-guard"), message)
                .primary(program.exprs[*guard].span, "tried for the first alternative only")
                .secondary(span, "a value can match more than one alternative")
                .help("write one rule for each alternative");
            found.push(diagnostic);
        }
    }
}

fn severity(level: Level) -> Option<Severity> {
    match level {
        Level::Ignore => None,
        Level::Warn => Some(Severity::Warning),
        Level::Error => Some(Severity::Error),
    }
}

/// The variables under an or-pattern that the guard reads.
fn guard_variables(program: &Program, pats: &[Pat], guard: Option<Expr>) -> Vec<Var> {
    let Some(guard) = guard else { return Vec::new() };
    let mut candidates = FxHashSet::default();
    for &pat in pats {
        program.each_pat(pat, |kind| {
            if let PatKind::Or(alternatives) = kind {
                program.each_bound(alternatives[0], |var| _ = candidates.insert(var));
            }
        });
    }
    let (mut read, mut pending) = (Vec::new(), vec![guard]);
    while let Some(expr) = pending.pop().filter(|_| !candidates.is_empty()) {
        match program.exprs[expr].kind {
            ExprKind::Var(var) if candidates.remove(&var) => read.push(var),
            _ => program.each_child(expr, |child| pending.push(child)),
        }
    }
    read
}

/// Each row, and whether this branch has to find out if it is reachable.
type Rows = VecDeque<(Row, bool)>;

struct Search<'a> {
    program: &'a Program,
    rules: &'a Rules<'a>,
    places: Places<'a>,
    reached: Vec<bool>,
    watched: Vec<Vec<Var>>,
    ambiguous: Vec<Option<Var>>,
    /// What the branches taken so far say about the value.
    facts: Vec<(Place, Fact<'a>)>,
    missing: Vec<String>,
    visits_left: usize,
}

impl<'a> Search<'a> {
    /// `matched` is the last row with a guard that matched on the way here.
    fn explore(&mut self, mut rows: Rows, mut find_missing: bool, mut matched: Option<Row>) {
        find_missing &= self.missing.len() <= MISSING_SHOWN;
        while !find_missing && rows.back().is_some_and(|row| !self.is_in_question(row)) {
            rows.pop_back();
        }
        self.visits_left = self.visits_left.saturating_sub(rows.len());
        while self.visits_left > 0 {
            let Some((row, _)) = rows.front() else {
                if find_missing {
                    let roots = self.rules[0].0;
                    let shown = missing::show(self.program, &self.places, &self.facts, roots);
                    self.missing.push(shown);
                }
                return;
            };
            if let Some(test) = row.tests.last() {
                let place = test.place;
                return with_stack(|| self.split(rows, place, find_missing, matched));
            }
            self.reached[row.rule] = true;
            if self.rules[row.rule].1.is_none() {
                return;
            }
            if let Some(first) = matched.as_ref().filter(|first| first.rule == row.rule) {
                let place = |row: &Row, var| row.binds.iter().find(|bind| bind.0 == var).copied();
                let mut watched = self.watched[row.rule].iter().copied();
                let moved = watched.find(|&var| place(first, var) != place(row, var));
                self.ambiguous[row.rule] = self.ambiguous[row.rule].or(moved);
            }
            matched = rows.pop_front().map(|row| row.0);
        }
    }

    fn is_in_question(&self, (row, relevant): &(Row, bool)) -> bool {
        *relevant && !self.reached[row.rule] || !self.watched[row.rule].is_empty()
    }

    fn split(&mut self, mut rows: Rows, place: Place, find_missing: bool, matched: Option<Row>) {
        let mut branches = IndexMap::<Key, Rows, FxBuildHasher>::default();
        let mut default = Rows::new();
        let mut sample = None;
        while let Some((mut row, relevant)) = rows.pop_front() {
            let Some(index) = self.places.find(&row, place) else {
                if row.tests.is_empty() && self.rules[row.rule].1.is_none() {
                    rows.clear();
                }
                self.visits_left = self.visits_left.saturating_sub(branches.len());
                if self.visits_left == 0 {
                    return;
                }
                branches.values_mut().for_each(|rows| rows.push_back((row.clone(), relevant)));
                default.push_back((row, relevant));
                continue;
            };
            match self.places.head(row.tests[index]) {
                Head::Or(alternatives) => {
                    let expanded = self.places.expand(row, index, alternatives);
                    expanded.into_iter().rev().for_each(|row| rows.push_front((row, relevant)));
                }
                Head::Key(key) => {
                    sample = Some(row.tests[index].pat);
                    self.places.pass(&mut row, index);
                    let branch = branches.entry(key).or_insert_with(|| {
                        self.visits_left = self.visits_left.saturating_sub(default.len());
                        if self.visits_left > 0 { default.clone() } else { Rows::new() }
                    });
                    branch.push_back((row, relevant));
                }
            }
        }
        let Some(sample) = sample else { return self.explore(default, find_missing, matched) };
        let keys: Vec<Key> = branches.keys().copied().collect();
        let others = missing::others(self.program, sample, &keys, MISSING_SHOWN + 1);
        let is_complete = others.is_empty();
        if default.is_empty() {
            for other in others {
                self.branch(place, other, Rows::new(), find_missing, None);
            }
        } else if let Some(other) = others.into_iter().next() {
            self.branch(place, other, default, find_missing, matched.clone());
        }
        for (key, mut rows) in branches {
            if !is_complete {
                rows.iter_mut().for_each(|(row, relevant)| *relevant &= row.passed == Some(place));
            }
            let fact = match key {
                Key::Con(con) => Fact::Con(con),
                Key::Length(length) => Fact::Length(length),
                Key::Literal(literal) => Fact::Equals(literal, self.program.pats[sample].ty),
            };
            self.branch(place, fact, rows, find_missing && is_complete, matched.clone());
        }
    }

    fn branch(&mut self, place: Place, fact: Fact<'a>, rows: Rows, find: bool, last: Option<Row>) {
        self.facts.push((place, fact));
        self.explore(rows, find, last);
        self.facts.pop();
    }
}

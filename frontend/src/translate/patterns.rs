//! The match compiler: decision trees whose leaves jump to shared arms.
//!
//! A tree copies a row into every branch of a test that the row ignores, which can take exponential
//! space. Each match has a budget for copies. When it runs out, the rows that are left become a tree of
//! their own, which the first one fails to; that may repeat tests, but copies nothing.

use super::Translator;
use super::emit::Dest;
use super::types::MlType;
use crate::matching::rows::{Head, Key, Path, Place, Places, Row};
use crate::typed::{self, Label, Match, Pat, PatKind, Var};
use crate::with_stack;
use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::{SmallVec, smallvec};
use std::collections::VecDeque;
use weft_cps::ir::{Cont, Prim, TypeList, Value, Values};

/// The budget, in copied tests.
const BASE_BUDGET: usize = 64;
const BUDGET_PER_RULE: usize = 4;

/// A value to match.
pub struct Subject {
    values: Values,
    /// Whether `values` are the fields of a tuple that has not been built.
    is_spread: bool,
    ty: MlType,
}

impl Subject {
    pub fn whole(value: Value, ty: MlType) -> Subject {
        Subject { values: smallvec![value], is_spread: false, ty }
    }

    pub fn fields(values: Values, ty: MlType) -> Subject {
        Subject { values, is_spread: true, ty }
    }
}

type Rows = VecDeque<Row>;
type Branches<'a> = IndexMap<Key<'a>, Rows, FxBuildHasher>;
type Bound = SmallVec<[(Var, Value); 4]>;

/// An unfinished continuation in which a rule has matched.
struct Leaf {
    rule: usize,
    at: Cont,
    /// Sorted by variable.
    bound: Bound,
}

struct Matcher<'a, 's> {
    places: Places<'a>,
    subjects: &'s [Subject],
    /// The places that have been read on every path to the current continuation.
    known: SecondaryMap<Place, Option<(Value, MlType)>>,
    /// The keys of `known`, oldest first.
    trail: Vec<Place>,
    budget: usize,
    leaves: Vec<Leaf>,
}

impl Matcher<'_, '_> {
    fn forget_after(&mut self, mark: usize) {
        self.trail.drain(mark..).for_each(|place| self.known[place] = None);
    }

    fn afford(&mut self, cost: usize) -> bool {
        self.budget.checked_sub(cost).map(|left| self.budget = left).is_some()
    }
}

impl<'a> Translator<'a> {
    /// Matches and runs `rules`, going to a handler's `unmatched` or else raising `Match`. `dest` is not `Here`.
    pub fn rules(&mut self, id: Match, subjects: &[Subject], unmatched: Option<Cont>, dest: Dest) {
        let typed::MatchData { rules, span, .. } = &self.program.matches[id];
        self.span = *span;
        if let ([rule], None) = (&rules[..], unmatched)
            && rule.guard.is_none()
        {
            self.destructure(&rule.pats, subjects, typed::Con::MATCH);
            self.expr(rule.body, dest);
            return;
        }
        let is_handler = unmatched.is_some();
        let unmatched = unmatched.unwrap_or_else(|| self.raiser(typed::Con::MATCH));
        // A guard ends its tree, so that it is translated once and tried once.
        let mut blocks = rules.split_inclusive(|rule| rule.guard.is_some()).peekable();
        while let Some(block) = blocks.next() {
            let fail = if blocks.peek().is_some() { self.new_cont(&[]) } else { unmatched };
            self.span = *span;
            let mut leaves = self.tree(block.iter().map(|rule| &rule.pats[..]), subjects, fail);
            leaves.sort_by_key(|leaf| leaf.rule);
            for leaves in leaves.chunk_by(|a, b| a.rule == b.rule) {
                let rule = &block[leaves[0].rule];
                self.merge(leaves).into_iter().for_each(|(var, value)| self.bind(var, value));
                if is_handler && self.names_whole(rule.pats[0]) {
                    self.perform(Prim::Caught, &subjects[0].values);
                }
                if let Some(guard) = rule.guard {
                    let passed = self.new_cont(&[]);
                    self.expr(guard, Dest::Branch(passed, fail));
                    self.frame.at = passed;
                }
                self.expr(rule.body, dest);
            }
            self.frame.at = fail;
        }
    }

    /// Binds the variables of `pats` and goes on, or raises `failure`.
    pub fn destructure(&mut self, pats: &[Pat], subjects: &[Subject], failure: typed::Con) {
        let program = self.program;
        let is_plain = |(&pat, subject): (&Pat, &Subject)| match program.pats[pat].kind {
            PatKind::Var(_) => !subject.is_spread,
            ref kind => matches!(kind, PatKind::Wild),
        };
        if pats.iter().zip(subjects).all(is_plain) {
            for (&pat, subject) in pats.iter().zip(subjects) {
                program.each_bound(pat, |var| self.bind(var, subject.values[0]));
            }
            return;
        }
        let is_inert = pats.iter().all(|&pat| program.is_inert(pat));
        let fail = if is_inert { Cont::RAISE } else { self.raiser(failure) };
        let leaves = self.tree([pats].into_iter(), subjects, fail);
        if !leaves.is_empty() {
            return self.merge(&leaves).into_iter().for_each(|(var, value)| self.bind(var, value));
        }
        // The subject is a constant that does not match, so what follows is never reached.
        self.frame.at = self.new_cont(&[]);
        for &pat in pats {
            program.each_bound(pat, |var| {
                let ty = self.slot_type(super::captures::Slot::Var(var), self.frame.env);
                let value = self.out.consts.undefined(ty);
                self.bind(var, value);
            });
        }
    }

    fn tree<'p>(
        &mut self,
        rules: impl ExactSizeIterator<Item = &'p [Pat]>,
        subjects: &[Subject],
        fail: Cont,
    ) -> Vec<Leaf> {
        let mut matcher = Matcher {
            places: Places::new(self.program),
            subjects,
            known: SecondaryMap::new(),
            trail: Vec::new(),
            budget: BASE_BUDGET + BUDGET_PER_RULE * rules.len(),
            leaves: Vec::new(),
        };
        let rows = rules.enumerate().map(|(rule, pats)| matcher.places.row(rule, pats)).collect();
        self.decide(&mut matcher, rows, fail);
        matcher.leaves
    }

    /// Goes on at a point that all of `leaves` reach, and gives the values of their variables there.
    fn merge(&mut self, leaves: &[Leaf]) -> Bound {
        let first = &leaves[0];
        self.frame.at = first.at;
        if leaves.len() == 1 {
            return first.bound.clone();
        }
        let types: TypeList = first.bound.iter().map(|bound| self.type_of(bound.1)).collect();
        let join = self.new_cont(&types);
        for leaf in leaves {
            self.frame.at = leaf.at;
            self.jump(join, &leaf.bound.iter().map(|bound| bound.1).collect::<Values>());
        }
        self.frame.at = join;
        let params = self.func().conts[join].params.iter();
        first.bound.iter().zip(params).map(|(bound, &param)| (bound.0, param.into())).collect()
    }

    fn decide(&mut self, matcher: &mut Matcher<'a, '_>, mut rows: Rows, fail: Cont) {
        loop {
            let Some(mut row) = rows.pop_front() else { return self.jump(fail, &[]) };
            let Some(&test) = row.tests.last() else { return self.leaf(matcher, row) };
            let last = row.tests.len() - 1;
            let alternatives = match matcher.places.head(test) {
                Head::Or(alternatives) if matcher.afford((alternatives.len() - 1) * last) => {
                    let expanded = matcher.places.expand(row, last, alternatives);
                    expanded.into_iter().rev().for_each(|row| rows.push_front(row));
                    continue;
                }
                Head::Or(alternatives) => Some(alternatives),
                Head::Key(_) => None,
            };
            let (value, ty) = self.read(matcher, test.place);
            let mark = matcher.trail.len();
            let next;
            if let Some(alternatives) = alternatives {
                next = if rows.is_empty() { fail } else { self.new_cont(&[]) };
                let alone = Row { tests: row.tests.drain(last..).collect(), ..Row::default() };
                let alternatives = matcher.places.expand(alone, 0, alternatives);
                with_stack(|| self.decide_apart(matcher, alternatives.into(), row, next));
            } else {
                rows.push_front(row);
                let (branches, default) = partition(matcher, &mut rows, test.place);
                next = if rows.is_empty() { fail } else { self.new_cont(&[]) };
                with_stack(|| self.test(matcher, (value, ty), branches, default, next));
            }
            matcher.forget_after(mark);
            if rows.is_empty() || !self.enter_if_reached(next) {
                return;
            }
        }
    }

    /// Matches the alternatives of an or-pattern, and then the rest of their row once.
    fn decide_apart(
        &mut self,
        matcher: &mut Matcher<'a, '_>,
        rows: Rows,
        mut rest: Row,
        fail: Cont,
    ) {
        let (outer, mark) = (std::mem::take(&mut matcher.leaves), matcher.trail.len());
        self.decide(matcher, rows, fail);
        matcher.forget_after(mark);
        let leaves = std::mem::replace(&mut matcher.leaves, outer);
        if leaves.is_empty() {
            return;
        }
        for (var, value) in self.merge(&leaves) {
            let place = matcher.places.fresh();
            let ty = self.types.ground(self.frame.env, self.program.vars[var].ty);
            matcher.known[place] = Some((value, ty));
            rest.binds.push((var, place));
        }
        self.decide(matcher, [rest].into(), fail);
    }

    fn test(
        &mut self,
        matcher: &mut Matcher<'a, '_>,
        (value, ty): (Value, MlType),
        branches: Branches<'a>,
        default: Rows,
        fail: Cont,
    ) {
        let other = if default.is_empty() { fail } else { self.new_cont(&[]) };
        let cases: Vec<_> = branches.keys().map(|&key| (key, self.new_cont(&[]))).collect();
        self.dispatch(value, ty, &cases, other);
        let mark = matcher.trail.len();
        for ((key, cont), rows) in cases.into_iter().zip(branches.into_values()) {
            if self.enter_if_reached(cont) {
                match key {
                    Key::Con(con) if self.analysis.is_stamped(con) => {
                        self.check_stamp(con, value, other)
                    }
                    _ => {}
                }
                self.decide(matcher, rows, fail);
                matcher.forget_after(mark);
            }
        }
        if !default.is_empty() && self.enter_if_reached(other) {
            self.decide(matcher, default, fail);
        }
    }

    fn leaf(&mut self, matcher: &mut Matcher, mut row: Row) {
        row.binds.retain(|bind| self.analysis.used.contains(bind.0));
        row.binds.sort_by_key(|bind| bind.0);
        let bound = row.binds.iter().map(|&(var, at)| (var, self.read(matcher, at).0)).collect();
        matcher.leaves.push(Leaf { rule: row.rule, at: self.frame.at, bound });
    }

    /// The value at `place`, whose constructors on the way have been tested.
    fn read(&mut self, matcher: &mut Matcher, place: Place) -> (Value, MlType) {
        if let Some(known) = matcher.known[place] {
            return known;
        }
        let subjects = matcher.subjects;
        let found = with_stack(|| match matcher.places.path(place) {
            Path::Root(index) => {
                let Subject { values, is_spread, ty } = &subjects[index];
                (if *is_spread { self.tuple(values) } else { values[0] }, *ty)
            }
            Path::Field(parent, Label::Index(index))
                if let Path::Root(root) = matcher.places.path(parent)
                    && let Subject { values, is_spread: true, ty } = &subjects[root] =>
            {
                (values[index as usize], self.types.parts(*ty)[index as usize])
            }
            Path::Field(parent, label) => {
                let (record, ty) = self.read(matcher, parent);
                let (position, field) = self.types.field(ty, label);
                (self.select(record, position), field)
            }
            Path::Arg(parent, con) => {
                let (value, ty) = self.read(matcher, parent);
                (self.argument(con, value, ty), self.types.argument(self.frame.env, con, ty))
            }
            Path::Element(parent, index) => {
                let (vector, ty) = self.read(matcher, parent);
                let element = self.types.parts(ty)[0];
                let (lowered, index) = (self.lower(element), self.int64(index));
                (self.prim(lowered, Prim::SeqGet(0), &[vector, index]), element)
            }
        });
        matcher.known[place] = Some(found);
        matcher.trail.push(place);
        found
    }
}

/// Sorts as many of `rows` as the budget allows by what they demand of `place`, which the first tests.
fn partition<'a>(
    matcher: &mut Matcher<'a, '_>,
    rows: &mut Rows,
    place: Place,
) -> (Branches<'a>, Rows) {
    let (mut branches, mut default, mut default_size) = (Branches::default(), Rows::new(), 0);
    while let Some(row) = rows.front() {
        let (size, found) = (row.tests.len(), matcher.places.find(row, place));
        let found = found.map(|index| (index, matcher.places.head(row.tests[index])));
        let cost = match &found {
            None => size * branches.len(),
            Some((_, Head::Or(alternatives))) => (alternatives.len() - 1) * (size - 1),
            Some((_, Head::Key(key))) if branches.contains_key(key) => 0,
            Some(_) => default_size,
        };
        if !matcher.afford(cost) {
            break;
        }
        let mut row = rows.pop_front().expect("seen above");
        match found {
            None => {
                if size == 0 {
                    rows.clear();
                }
                branches.values_mut().for_each(|rows| rows.push_back(row.clone()));
                default.push_back(row);
                default_size += size;
            }
            Some((index, Head::Or(alternatives))) => {
                let expanded = matcher.places.expand(row, index, alternatives);
                expanded.into_iter().rev().for_each(|row| rows.push_front(row));
            }
            Some((index, Head::Key(key))) => {
                matcher.places.pass(&mut row, index);
                branches.entry(key).or_insert_with(|| default.clone()).push_back(row);
            }
        }
    }
    (branches, default)
}

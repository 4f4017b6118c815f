//! A rule as the tests that it has yet to pass. Wildcards take no space, so wide records cost nothing.

use crate::typed::{Con, Label, Literal, Pat, PatKind, Program, Var};
use crate::with_stack;
use cranelift_entity::{EntityRef, SecondaryMap, entity_impl};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

/// A part of the value being matched.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place(u32);
entity_impl!(Place, "place");

/// How a place is reached.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Path {
    Root(usize),
    Field(Place, Label),
    Arg(Place, Con),
    Element(Place, usize),
}

/// What a test demands of its place.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key<'a> {
    Con(Con),
    Literal(&'a Literal),
    /// Of a vector.
    Length(usize),
}

pub enum Head<'a> {
    Key(Key<'a>),
    Or(&'a [Pat]),
}

#[derive(Clone, Copy)]
pub struct Test {
    pub place: Place,
    pub pat: Pat,
    /// How many elements of a list pattern have been dealt with.
    skip: u32,
}

#[derive(Clone, Default)]
pub struct Row {
    pub rule: usize,
    /// The leftmost comes last.
    pub tests: SmallVec<[Test; 2]>,
    pub binds: SmallVec<[(Var, Place); 2]>,
    /// The place of the test that it passed last.
    pub passed: Option<Place>,
}

/// The places of one match.
pub struct Places<'a> {
    program: &'a Program,
    paths: IndexSet<Path, FxBuildHasher>,
    tuple_widths: SecondaryMap<Place, Option<u32>>,
}

impl<'a> Places<'a> {
    pub fn new(program: &'a Program) -> Self {
        Places { program, paths: IndexSet::default(), tuple_widths: SecondaryMap::new() }
    }

    pub fn at(&mut self, path: Path) -> Place {
        Place::new(self.paths.insert_full(path).0)
    }

    pub fn path(&self, place: Place) -> Path {
        self.paths[place.index()]
    }

    /// How many fields `place` has, if a tuple pattern has matched it.
    pub fn tuple_width(&self, place: Place) -> Option<u32> {
        self.tuple_widths[place]
    }

    /// A root that no pattern mentions.
    pub fn fresh(&mut self) -> Place {
        self.at(Path::Root(usize::MAX - self.paths.len()))
    }

    /// The row that matches the nth of `pats` against the nth root.
    pub fn row(&mut self, rule: usize, pats: &[Pat]) -> Row {
        let mut row = Row { rule, ..Row::default() };
        for (index, &pat) in pats.iter().enumerate().rev() {
            self.add_at(&mut row, Path::Root(index), pat);
        }
        row
    }

    /// Where `row` tests `place`, or has an or-pattern that may.
    pub fn find(&self, row: &Row, place: Place) -> Option<usize> {
        let parent = |&place: &Place| match self.path(place) {
            Path::Root(_) => None,
            Path::Field(parent, _) | Path::Arg(parent, _) | Path::Element(parent, _) => {
                Some(parent)
            }
        };
        let encloses = |test: &Test| {
            matches!(self.program.pats[test.pat].kind, PatKind::Or(_))
                && std::iter::successors(Some(place), parent).any(|outer| outer == test.place)
        };
        row.tests.iter().rposition(|test| test.place == place || encloses(test))
    }

    pub fn head(&self, test: Test) -> Head<'a> {
        Head::Key(match &self.program.pats[test.pat].kind {
            PatKind::Or(alternatives) => return Head::Or(alternatives),
            PatKind::Con(con, _) => Key::Con(*con),
            PatKind::Literal(literal) => Key::Literal(literal),
            PatKind::List(items) if items.len() == test.skip as usize => Key::Con(Con::NIL),
            PatKind::List(_) => Key::Con(Con::CONS),
            PatKind::Vector(items) => Key::Length(items.len()),
            _ => unreachable!("other patterns make no test"),
        })
    }

    /// Replaces a test that has passed with the tests inside it.
    pub fn pass(&mut self, row: &mut Row, index: usize) {
        let Test { place, pat, skip } = row.tests.remove(index);
        row.passed = Some(place);
        match &self.program.pats[pat].kind {
            &PatKind::Con(con, Some(arg)) => self.add_at(row, Path::Arg(place, con), arg),
            PatKind::List(items) if (skip as usize) < items.len() => {
                let cell = self.at(Path::Arg(place, Con::CONS));
                let place = self.at(Path::Field(cell, Label::Index(1)));
                row.tests.push(Test { place, pat, skip: skip + 1 });
                self.add_at(row, Path::Field(cell, Label::Index(0)), items[skip as usize]);
            }
            PatKind::Vector(items) => {
                for (index, &item) in items.iter().enumerate().rev() {
                    self.add_at(row, Path::Element(place, index), item);
                }
            }
            _ => {}
        }
    }

    /// One row for each of the `alternatives` of the test at `index`.
    pub fn expand(&mut self, mut row: Row, index: usize, alternatives: &[Pat]) -> Vec<Row> {
        let place = row.tests.remove(index).place;
        let with = |&alternative| {
            let mut row = row.clone();
            self.add(&mut row, place, alternative);
            row
        };
        alternatives.iter().map(with).collect()
    }

    fn add_at(&mut self, row: &mut Row, path: Path, pat: Pat) {
        if !matches!(self.program.pats[pat].kind, PatKind::Wild) {
            let place = self.at(path);
            with_stack(|| self.add(row, place, pat));
        }
    }

    fn add(&mut self, row: &mut Row, place: Place, pat: Pat) {
        match &self.program.pats[pat].kind {
            PatKind::Wild => {}
            PatKind::Var(var) => row.binds.push((*var, place)),
            PatKind::As(var, inner) => {
                row.binds.push((*var, place));
                with_stack(|| self.add(row, place, *inner));
            }
            PatKind::Tuple(fields) => {
                self.tuple_widths[place] = Some(fields.len() as u32);
                for (index, &field) in fields.iter().enumerate().rev() {
                    self.add_at(row, Path::Field(place, Label::Index(index as u32)), field);
                }
            }
            PatKind::Record(fields) => {
                for &(label, field) in fields.iter().rev() {
                    self.add_at(row, Path::Field(place, label.into()), field);
                }
            }
            &PatKind::Con(con, arg) if self.program.siblings(con).len() == 1 => {
                if let Some(arg) = arg {
                    self.add_at(row, Path::Arg(place, con), arg);
                }
            }
            _ => row.tests.push(Test { place, pat, skip: 0 }),
        }
    }
}

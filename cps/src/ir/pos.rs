//! Source positions, and the calls that were inlined on the way to each.

use super::{Cont, ContData, Exit, Func, Op, Prim, Stmt, Value};
use cranelift_entity::entity_impl;
use std::sync::Arc;

/// The part of a file that one source function takes up.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Source {
    pub path: Arc<str>,
    /// The name that backtraces and profiles show. They leave out a source that has none.
    pub function: Option<Arc<str>>,
    /// The line where that function starts, or 0.
    pub line: u32,
}

/// An entry of [`Func::places`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PlaceId(u32);
entity_impl!(PlaceId, "p");

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pos {
    /// An index into [`super::Program::sources`].
    pub source: u32,
    /// 0 means that there is no position.
    pub line: u32,
    /// The call that this code was inlined for. A place's caller has a lower number than the place.
    pub caller: cranelift_entity::packed_option::PackedOption<PlaceId>,
}

impl Pos {
    /// The line of code that several lines share.
    pub const SEVERAL_LINES: u32 = u32::MAX;

    pub fn at(source: u32, line: u32) -> Pos {
        Pos { source, line, caller: None.into() }
    }

    pub fn is_known(self) -> bool {
        self.line != 0
    }

    /// The line, or 0 if there is no single one.
    pub fn single_line(self) -> u32 {
        if self.line == Pos::SEVERAL_LINES { 0 } else { self.line }
    }
}

impl Func {
    /// `pos` and then its callers.
    pub fn chain(&self, pos: Pos) -> impl Iterator<Item = Pos> {
        let caller = |pos: &Pos| self.places.get(pos.caller.expand()?).copied();
        std::iter::successors(Some(pos), caller).take_while(|pos| pos.is_known())
    }

    /// The position of code that stands for what was at both `a` and `b`.
    pub fn common_pos(&self, a: Pos, b: Pos) -> Pos {
        if a == b {
            return a;
        }
        let [a, b] = [a, b].map(|pos| self.chain(pos).collect::<Vec<_>>());
        let mut common = Pos::default();
        for (a, b) in a.into_iter().rev().zip(b.into_iter().rev()) {
            if (a.source, a.line) != (b.source, b.line) {
                return if a.source == b.source {
                    Pos { line: Pos::SEVERAL_LINES, ..a }
                } else {
                    common
                };
            }
            common = a;
        }
        common
    }
}

impl Stmt {
    /// Where the raise is, if this says that one starts.
    pub fn raising(&self) -> Option<PlaceId> {
        if let Op::Prim(Prim::Raising(place)) = self.op { Some(place) } else { None }
    }
}

impl ContData {
    /// The statements without those that only serve backtraces, which must not sway a pass.
    pub fn work(&self) -> impl Iterator<Item = &Stmt> {
        self.stmts
            .iter()
            .filter(|stmt| !matches!(stmt.op, Op::Prim(Prim::Raising(_) | Prim::Caught)))
    }

    /// The exception, if all that this does is raise a constant one, afresh, to the caller.
    pub fn raised_constant(&self) -> Option<Value> {
        let Exit::Jump { to: Cont::RAISE, args } = &self.exit else { return None };
        let is_bare =
            self.stmts.iter().all(|stmt| stmt.raising().is_some() && stmt.args.is_empty());
        args[0].constant().filter(|_| is_bare).map(Value::from)
    }
}

//! The leading parameters of lifted functions.
//!
//! Using a local function means using what it captures, so along a chain of functions the lists would
//! grow quadratically. A group that captures too much therefore takes one tuple, its pack.

use crate::typed::{Con, Var};
use crate::with_stack;
use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

pub const NAMED_LIMIT: usize = 10;
/// Nothing else captures an anonymous function, and its closure is a tuple already.
pub const ANONYMOUS_LIMIT: usize = 32;

/// Functions that call each other, and so capture the same things.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Group(u32);
entity_impl!(Group, "group");

/// Something that a function can capture.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Slot {
    Var(Var),
    Stamp(Con),
    Pack(Group),
}

pub struct GroupData {
    /// How many polymorphic declarations are around it.
    pub depth: u32,
    pub captures: Vec<Slot>,
    /// The fields of its pack, sorted; none if it has no pack.
    pub packed: Vec<Slot>,
    /// The values and functions that it mentions, until it is resolved.
    free: Option<Vec<Slot>>,
    limit: usize,
}

#[derive(Default)]
pub struct Groups(PrimaryMap<Group, GroupData>);

impl std::ops::Index<Group> for Groups {
    type Output = GroupData;

    fn index(&self, group: Group) -> &GroupData {
        &self.0[group]
    }
}

impl Groups {
    pub fn add(&mut self, free: impl Iterator<Item = Slot>, depth: u32, limit: usize) -> Group {
        let free = Some(free.collect());
        self.0.push(GroupData { depth, captures: Vec::new(), packed: Vec::new(), free, limit })
    }

    /// Replaces each function that a group mentions with what that function captures.
    pub fn resolve(&mut self, group_of: &impl Fn(Slot) -> Option<Group>) {
        self.0.keys().for_each(|group| self.resolve_one(group, group_of));
    }

    fn resolve_one(&mut self, group: Group, group_of: &impl Fn(Slot) -> Option<Group>) {
        let Some(free) = self.0[group].free.take() else { return };
        let mut slots = Vec::new();
        for slot in free {
            match group_of(slot) {
                None => slots.push(slot),
                Some(other) => {
                    with_stack(|| self.resolve_one(other, group_of));
                    slots.extend_from_slice(&self.0[other].captures);
                }
            }
        }
        slots.sort_unstable();
        slots.dedup();
        let data = &mut self.0[group];
        if slots.len() > data.limit {
            data.packed = std::mem::replace(&mut slots, vec![Slot::Pack(group)]);
        }
        data.captures = slots;
    }
}

/// The strongly connected components of functions with these free slots, each after those it uses.
pub fn components(functions: &[(Var, Vec<Slot>)]) -> Vec<Vec<usize>> {
    let mut search = Search {
        functions,
        indices: functions.iter().enumerate().map(|(n, f)| (Slot::Var(f.0), n)).collect(),
        lowest: vec![None; functions.len()],
        stack: Vec::new(),
        found: Vec::new(),
    };
    (0..functions.len()).for_each(|index| _ = search.visit(index));
    search.found
}

/// Tarjan's algorithm, with heights in the stack as the numbering.
struct Search<'a> {
    functions: &'a [(Var, Vec<Slot>)],
    indices: FxHashMap<Slot, usize>,
    lowest: Vec<Option<usize>>,
    stack: Vec<usize>,
    found: Vec<Vec<usize>>,
}

impl Search<'_> {
    /// The lowest height that `index` is known to reach; `usize::MAX` once its component is found.
    fn visit(&mut self, index: usize) -> usize {
        if let Some(lowest) = self.lowest[index] {
            return lowest;
        }
        let height = self.stack.len();
        self.lowest[index] = Some(height);
        self.stack.push(index);
        let mut lowest = height;
        for slot in &self.functions[index].1 {
            if let Some(&next) = self.indices.get(slot) {
                lowest = lowest.min(with_stack(|| self.visit(next)));
            }
        }
        if lowest < height {
            return lowest;
        }
        let component = self.stack.split_off(height);
        component.iter().for_each(|&member| self.lowest[member] = Some(usize::MAX));
        self.found.push(component);
        usize::MAX
    }
}

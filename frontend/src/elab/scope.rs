//! The names in scope: a stack of bindings, with the newest for each name found in constant time.

use super::env::Item;
use crate::ast::Namespace;
use crate::library::LibraryName;
use crate::symbol::Symbol;

/// A height of the stack. The binding at index `i` has position `i + 1`, so 0 is no binding.
pub type Mark = usize;

#[derive(Clone)]
pub enum Binding {
    Name(Symbol, Item),
    /// All the names of a library, which are loaded when they are used.
    Library(LibraryName),
    /// The names that opening a faulty structure would have bound.
    Unknown,
}

#[derive(Default)]
pub struct Scope {
    /// Each with the position of the binding that it shadows.
    stack: Vec<(Binding, u32)>,
    /// For each symbol and namespace, the position of its newest binding.
    newest: Vec<[u32; 5]>,
    /// The positions of the bindings that are not single names.
    wholesale: Vec<Mark>,
    /// Bindings up to here are hidden.
    floor: Mark,
}

impl Scope {
    pub fn mark(&self) -> Mark {
        self.stack.len()
    }

    /// Gives the position of the binding that this one shadows.
    pub fn bind(&mut self, name: Symbol, item: Item) -> Mark {
        if name.index() >= self.newest.len() {
            self.newest.resize(name.index() + 1024, [0; 5]);
        }
        let newest = &mut self.newest[name.index()][item.namespace() as usize];
        let shadowed = std::mem::replace(newest, self.stack.len() as u32 + 1);
        self.stack.push((Binding::Name(name, item), shadowed));
        shadowed as Mark
    }

    pub fn push(&mut self, binding: Binding) {
        match binding {
            Binding::Name(name, item) => drop(self.bind(name, item)),
            _ => {
                self.stack.push((binding, 0));
                self.wholesale.push(self.stack.len());
            }
        }
    }

    pub fn extend(&mut self, bindings: impl IntoIterator<Item = Binding>) {
        bindings.into_iter().for_each(|binding| self.push(binding));
    }

    fn unlink(&mut self, mark: Mark) {
        for (binding, shadowed) in self.stack[mark..].iter().rev() {
            match binding {
                Binding::Name(name, item) => {
                    self.newest[name.index()][item.namespace() as usize] = *shadowed;
                }
                _ => drop(self.wholesale.pop()),
            }
        }
    }

    pub fn pop_to(&mut self, mark: Mark) {
        self.unlink(mark);
        self.stack.truncate(mark);
    }

    /// Removes the bindings made since `mark`, and gives those that were not shadowed.
    pub fn take(&mut self, mark: Mark) -> Vec<Binding> {
        let visible: Vec<_> = (mark + 1..=self.mark()).map(|at| self.is_newest(at)).collect();
        self.unlink(mark);
        let taken = self.stack.drain(mark..).zip(visible);
        taken.filter_map(|((binding, _), visible)| visible.then_some(binding)).collect()
    }

    fn is_newest(&self, position: Mark) -> bool {
        match self.at(position) {
            Binding::Name(name, item) => self.position(item.namespace(), *name) == position,
            Binding::Library(library) => {
                let mut later = self.wholesale_above(position);
                !later.any(|(_, other)| other == Some(*library))
            }
            Binding::Unknown => true,
        }
    }

    /// Ends a `local`: removes the bindings from `start` to `end`, and keeps those after them.
    pub fn hide(&mut self, start: Mark, end: Mark) {
        if start < end {
            let kept = self.take(end);
            self.pop_to(start);
            self.extend(kept);
        }
    }

    /// Hides every binding, until [`Self::reveal`] is given the result.
    pub fn isolate(&mut self) -> Mark {
        std::mem::replace(&mut self.floor, self.stack.len())
    }

    pub fn reveal(&mut self, floor: Mark) {
        self.floor = floor;
    }

    /// Where `name` is bound by itself, or 0.
    pub fn position(&self, namespace: Namespace, name: Symbol) -> Mark {
        let newest = self.newest.get(name.index()).map_or(0, |all| all[namespace as usize] as Mark);
        if newest > self.floor { newest } else { 0 }
    }

    pub fn at(&self, position: Mark) -> &Binding {
        &self.stack[position - 1].0
    }

    /// The position of the binding that the one at `position` shadows.
    pub fn shadowed(&self, position: Mark) -> Mark {
        self.stack[position - 1].1 as Mark
    }

    pub fn item(&self, position: Mark) -> Option<&Item> {
        match &self.stack[position.checked_sub(1)?].0 {
            Binding::Name(_, item) => Some(item),
            _ => None,
        }
    }

    /// The libraries bound after `position`, newest first. `None` is [`Binding::Unknown`].
    pub fn wholesale_above(
        &self,
        position: Mark,
    ) -> impl Iterator<Item = (Mark, Option<LibraryName>)> {
        let above =
            self.wholesale.iter().rev().take_while(move |&&at| at > position.max(self.floor));
        above.map(|&at| match self.at(at) {
            Binding::Library(library) => (at, Some(*library)),
            _ => (at, None),
        })
    }

    pub fn visible(&self) -> impl DoubleEndedIterator<Item = &Binding> {
        self.since(self.floor)
    }

    pub fn since(&self, mark: Mark) -> impl DoubleEndedIterator<Item = &Binding> {
        self.stack[mark..].iter().map(|(binding, _)| binding)
    }
}

//! Finds where, in two types as the user sees them, the parts that clash lie.

use super::{Node, Types};
use crate::typed::Ty;

/// Types share their parts, so a search of both could take exponential time.
const STEPS: usize = 2000;

/// Which part to take at each level, from the outside in.
pub type Path = Vec<usize>;

impl Types {
    /// The paths from `wholes` to `parts`. A path ends at an abbreviation that hides its part.
    pub fn paths_to(&mut self, wholes: [Ty; 2], parts: [Ty; 2]) -> Option<[Path; 2]> {
        let parts = parts.map(|ty| self.find(ty));
        self.search_both(wholes, parts, &mut { STEPS })
    }

    fn search_both(
        &mut self,
        tys: [Ty; 2],
        parts: [Ty; 2],
        steps: &mut usize,
    ) -> Option<[Path; 2]> {
        *steps = steps.checked_sub(1)?;
        let tys = tys.map(|ty| self.find(ty));
        if tys == parts {
            return Some(Default::default());
        }
        if let [Node::App(f, xs), Node::App(g, ys)] = tys.map(|ty| self.slots[ty].node)
            && self.root_head(f) == self.root_head(g)
        {
            return (0..xs.len().min(ys.len())).find_map(|index| {
                let inner = [xs, ys].map(|list| self.part(list, index));
                let mut paths = self.search_both(inner, parts, steps)?;
                paths.iter_mut().for_each(|path| path.insert(0, index));
                Some(paths)
            });
        }
        let (side, expansion) = (0..2).find_map(|side| Some((side, self.expand(tys[side])?)))?;
        let mut expanded = tys;
        expanded[side] = expansion;
        let mut paths = self.search_both(expanded, parts, steps)?;
        paths[side].clear();
        Some(paths)
    }
}

//! The natural loops of a function and how they nest.

use super::Cfg;
use crate::ir::Cont;
use cranelift_entity::SecondaryMap;

/// A loop is named by its header.
pub struct Loops {
    innermost: SecondaryMap<Cont, Option<Cont>>,
    parent: SecondaryMap<Cont, Option<Cont>>,
    /// Inner loops come before the loops around them.
    pub headers: Vec<Cont>,
}

impl Loops {
    /// Of a cycle with several entries, only the part that its header dominates counts.
    pub fn of(cfg: &Cfg) -> Loops {
        let headers: Vec<Cont> =
            cfg.order.iter().rev().copied().filter(|&cont| cfg.is_loop_header(cont)).collect();
        let (mut innermost, mut parent) =
            (SecondaryMap::new(), SecondaryMap::<Cont, Option<Cont>>::new());
        for &header in &headers {
            innermost[header] = Some(header);
            let mut pending = cfg.preds[header].to_vec();
            while let Some(cont) = pending.pop() {
                if !cfg.dominates(header, cont) {
                    continue;
                }
                let Some(mut inner) = innermost[cont] else {
                    innermost[cont] = Some(header);
                    pending.extend(&cfg.preds[cont]);
                    continue;
                };
                while let Some(outer) = parent[inner] {
                    inner = outer;
                }
                if inner != header {
                    parent[inner] = Some(header);
                    pending.extend(&cfg.preds[inner]);
                }
            }
        }
        Loops { innermost, parent, headers }
    }

    pub fn innermost(&self, cont: Cont) -> Option<Cont> {
        self.innermost[cont]
    }

    /// The loops that hold `cont`, from the inside out.
    pub fn around(&self, cont: Cont) -> impl Iterator<Item = Cont> + '_ {
        std::iter::successors(self.innermost[cont], |&header| self.parent[header])
    }

    pub fn contains(&self, header: Cont, cont: Cont) -> bool {
        self.around(cont).any(|around| around == header)
    }
}

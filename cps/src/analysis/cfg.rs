//! The order, predecessors and dominators of a function's reachable continuations.

use crate::ir::{Cont, Func};
use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;

impl Func {
    /// The reachable local continuations, each before its successors except along back edges.
    pub fn reverse_postorder(&self) -> Vec<Cont> {
        let mut seen = vec![false; self.conts.len()];
        let mut order = Vec::with_capacity(self.conts.len());
        let mut stack = vec![(Cont::ENTRY, false)];
        while let Some((cont, finished)) = stack.pop() {
            if finished {
                order.push(cont);
            } else if !std::mem::replace(&mut seen[cont.index()], true) {
                stack.push((cont, true));
                let next = self.conts[cont]
                    .exit
                    .successors()
                    .filter(|next| next.is_local() && !seen[next.index()]);
                stack.extend(next.map(|next| (next, false)));
            }
        }
        order.reverse();
        order
    }
}

pub struct Cfg {
    /// Reverse postorder.
    pub order: Vec<Cont>,
    /// Once per mention.
    pub preds: SecondaryMap<Cont, SmallVec<[Cont; 2]>>,
    rank: SecondaryMap<Cont, u32>,
    /// The immediate dominator of each continuation, by rank.
    idom: Vec<u32>,
    /// By rank, where each subtree of the dominator tree starts and ends in its preorder.
    span: Vec<(u32, u32)>,
}

impl Cfg {
    pub fn of(func: &Func) -> Cfg {
        let order = func.reverse_postorder();
        let mut rank = SecondaryMap::with_default(u32::MAX);
        let mut preds = SecondaryMap::<Cont, SmallVec<[Cont; 2]>>::new();
        rank.resize(func.conts.len());
        preds.resize(func.conts.len());
        for (index, &cont) in order.iter().enumerate() {
            rank[cont] = index as u32;
            func.conts[cont]
                .exit
                .successors()
                .filter(|next| next.is_local())
                .for_each(|next| preds[next].push(cont));
        }
        let mut cfg = Cfg { order, preds, rank, idom: Vec::new(), span: Vec::new() };
        cfg.find_dominators();
        cfg.number_tree();
        cfg
    }

    /// The position of a reachable continuation in `order`.
    pub fn rank(&self, cont: Cont) -> usize {
        self.rank[cont] as usize
    }

    pub fn distinct_preds(&self, cont: Cont) -> impl Iterator<Item = Cont> + '_ {
        self.preds[cont].chunk_by(|a, b| a == b).map(|mentions| mentions[0])
    }

    pub fn is_reachable(&self, cont: Cont) -> bool {
        self.rank[cont] != u32::MAX
    }

    /// Every cycle has an edge to such a continuation.
    pub fn is_loop_header(&self, cont: Cont) -> bool {
        self.preds[cont].last().is_some_and(|&pred| self.rank[pred] >= self.rank[cont])
    }

    /// The entry's is itself.
    pub fn idom(&self, cont: Cont) -> Cont {
        self.order[self.idom[self.rank(cont)] as usize]
    }

    /// Holds when the two are the same.
    pub fn dominates(&self, above: Cont, below: Cont) -> bool {
        let (start, end) = self.span[self.rank(above)];
        (start..end).contains(&self.span[self.rank(below)].0)
    }

    /// The dominator tree in preorder, with siblings in reverse postorder.
    pub fn preorder(&self) -> Vec<Cont> {
        let mut preorder = self.order.clone();
        self.order
            .iter()
            .zip(&self.span)
            .for_each(|(&cont, span)| preorder[span.0 as usize] = cont);
        preorder
    }

    /// Cooper, Harvey and Kennedy's iteration. Taking the latest predecessor first keeps a handler that
    /// a long chain of continuations shares linear.
    fn find_dominators(&mut self) {
        const UNKNOWN: u32 = u32::MAX;
        let mut idom = vec![UNKNOWN; self.order.len()];
        idom[0] = 0;
        let has_loops = self.order.iter().any(|&cont| self.is_loop_header(cont));
        loop {
            let mut changed = false;
            for (index, &cont) in self.order.iter().enumerate().skip(1) {
                let known = self.preds[cont].iter().rev().map(|&pred| self.rank[pred]);
                let common =
                    known.filter(|&pred| idom[pred as usize] != UNKNOWN).reduce(|mut a, mut b| {
                        while a != b {
                            if a > b { a = idom[a as usize] } else { b = idom[b as usize] }
                        }
                        a
                    });
                let common = common.expect("some predecessor comes earlier");
                changed |= std::mem::replace(&mut idom[index], common) != common;
            }
            if !(changed && has_loops) {
                break;
            }
        }
        self.idom = idom;
    }

    fn number_tree(&mut self) {
        let count = self.order.len();
        let mut size = vec![1; count];
        for index in (1..count).rev() {
            size[self.idom[index] as usize] += size[index];
        }
        let mut next_child = vec![1; count];
        self.span = vec![(0, size[0]); count];
        for index in 1..count {
            let parent = self.idom[index] as usize;
            let start = next_child[parent];
            next_child[parent] += size[index];
            next_child[index] = start + 1;
            self.span[index] = (start, start + size[index]);
        }
    }
}

//! Walks over Flat code: what an instruction reads and assigns, and the order of blocks.

use crate::*;
use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::{SmallVec, smallvec};

impl Ty {
    pub fn bits(self) -> u32 {
        match self {
            Ty::I8 => 8,
            Ty::I16 => 16,
            Ty::I32 | Ty::F32 => 32,
            Ty::I64 | Ty::F64 => 64,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Ty::F32 | Ty::F64)
    }
}

impl Address {
    fn operands(&self) -> impl Iterator<Item = Operand> {
        std::iter::once(self.base).chain(self.index.map(|(index, _)| index))
    }
}

impl Inst {
    pub fn reads(&self) -> Operands {
        match self {
            Inst::Move { from: arg, .. } | Inst::Unary { arg, .. } => smallvec![*arg],
            Inst::Binary { args, .. }
            | Inst::Compare { args, .. }
            | Inst::Overflowing { args, .. } => args[..].into(),
            Inst::Select { test, args, .. } => smallvec![*test, args[0], args[1]],
            Inst::Load { from, .. } => from.operands().collect(),
            Inst::Store { to: at, value, .. } | Inst::FetchAdd { at, amount: value, .. } => {
                at.operands().chain([*value]).collect()
            }
            Inst::CompareSwap { at, expected, new, .. } => {
                at.operands().chain([*expected, *new]).collect()
            }
            Inst::CopyBytes { to, from, count } => smallvec![*to, *from, *count],
            Inst::ZeroBytes { to, count } => smallvec![*to, *count],
            Inst::StackAddress { .. } => smallvec![],
            Inst::Call(call) => match call.callee {
                Callee::C(callee) | Callee::Stacked(callee) => {
                    call.args.iter().copied().chain([callee]).collect()
                }
                Callee::Native(_) | Callee::Cold { .. } => call.args.clone(),
            },
        }
    }

    pub fn assigns(&self) -> SmallVec<[Local; 2]> {
        match self {
            Inst::Move { to, .. }
            | Inst::Unary { to, .. }
            | Inst::Binary { to, .. }
            | Inst::Compare { to, .. }
            | Inst::Select { to, .. }
            | Inst::Load { to, .. }
            | Inst::CompareSwap { to, .. }
            | Inst::FetchAdd { to, .. }
            | Inst::StackAddress { to, .. } => smallvec![*to],
            Inst::Overflowing { to, overflow, .. } => smallvec![*to, *overflow],
            Inst::Store { .. } | Inst::CopyBytes { .. } | Inst::ZeroBytes { .. } => smallvec![],
            Inst::Call(call) => call.results.clone(),
        }
    }
}

impl Exit {
    pub fn reads(&self) -> Operands {
        match self {
            Exit::Goto(_) | Exit::Unreachable => smallvec![],
            Exit::Branch { test: value, .. } | Exit::Switch { on: value, .. } => smallvec![*value],
            Exit::Jump { to, args } => args.iter().copied().chain([*to]).collect(),
            Exit::Return(values) => values.clone(),
        }
    }

    pub fn successors(&self) -> SmallVec<[Block; 4]> {
        match self {
            Exit::Goto(to) => smallvec![*to],
            Exit::Branch { yes, no, .. } => smallvec![*yes, *no],
            Exit::Switch { cases, default, .. } => {
                cases.iter().map(|&(_, to)| to).chain(*default).collect()
            }
            Exit::Jump { .. } | Exit::Return(_) | Exit::Unreachable => smallvec![],
        }
    }
}

impl Func {
    pub fn entry(&self) -> Block {
        Block::from_u32(0)
    }

    pub fn type_of(&self, operand: Operand) -> Ty {
        match operand {
            Operand::Local(local) => self.locals[local],
            Operand::Const(ty, _) => ty,
            Operand::Symbol(..) | Operand::Worker => Ty::I64,
        }
    }

    /// The types of the values that [`Exit::Return`] carries.
    pub fn results(&self) -> &[Ty] {
        match &self.convention {
            Convention::Jump => &[],
            Convention::Native(results) | Convention::Stacked(results) => results,
        }
    }

    pub fn is_native(&self) -> bool {
        matches!(self.convention, Convention::Native(_))
    }

    /// The number of instructions, exits included.
    pub fn size(&self) -> usize {
        self.blocks.values().map(|block| block.insts.len() + 1).sum()
    }

    /// The reachable blocks, each after those that dominate it. A branch's `yes` tends to follow it.
    pub fn reverse_postorder(&self) -> Vec<Block> {
        let mut order = Vec::with_capacity(self.blocks.len());
        let mut seen = EntitySet::with_capacity(self.blocks.len());
        let mut path = vec![(self.entry(), self.blocks[self.entry()].exit.successors())];
        seen.insert(self.entry());
        while let Some((block, unvisited)) = path.last_mut() {
            match unvisited.pop() {
                Some(next) if seen.insert(next) => {
                    path.push((next, self.blocks[next].exit.successors()))
                }
                Some(_) => {}
                None => {
                    order.push(*block);
                    path.pop();
                }
            }
        }
        order.reverse();
        order
    }

    /// The locals that are assigned in more than one place. Each of the others is an SSA value
    /// already, since its one assignment dominates its uses.
    pub fn reassigned(&self) -> Vec<Local> {
        let mut counts = SecondaryMap::<Local, u32>::with_capacity(self.locals.len());
        let assigned = self.blocks.values().flat_map(|block| &block.insts).flat_map(Inst::assigns);
        for local in assigned.chain(self.params.iter().copied()) {
            counts[local] += 1;
        }
        self.locals.keys().filter(|&local| counts[local] > 1).collect()
    }
}

impl Module {
    /// The number of instructions.
    pub fn size(&self) -> usize {
        self.funcs.values().map(Func::size).sum()
    }
}

//! Appends instructions to one Flat function.

use super::Shared;
use super::layout::bytes_of;
use super::stack::Stack;
use super::statics::word;
use weft_flat::*;

pub struct Builder<'a> {
    pub shared: &'a Shared<'a>,
    pub func: Func,
    pub block: Block,
    /// The allocation pointer, short of `pending` bytes that this block has taken but not yet added.
    pub alloc: Local,
    pub pending: i32,
    /// How many more bytes may be allocated before the next heap check.
    pub room: usize,
    /// The frame that this code returns to.
    pub frame: Local,
    /// Present in a stacked function, where `frame` is only the frame being resumed.
    pub stack: Option<Stack>,
    /// How many places so far empty the machine stack. Only live variables survive one.
    pub unwindings: usize,
    /// Where the code being built is, for backtraces.
    pub place: u32,
}

pub fn at(base: impl Into<Operand>, offset: i32) -> Address {
    Address { base: base.into(), index: None, offset }
}

/// The address of a field of the worker.
pub fn worker(offset: usize) -> Address {
    at(Operand::Worker, offset as i32)
}

impl<'a> Builder<'a> {
    pub fn new(shared: &'a Shared<'a>, name: String, pos: Pos, effort: Effort) -> Builder<'a> {
        let (params, locals, blocks) = Default::default();
        let mut func =
            Func { name, pos, convention: Convention::Jump, params, locals, blocks, effort };
        let block = func.blocks.push(BlockData {
            insts: Vec::new(),
            exit: Exit::Unreachable,
            cold: false,
            pos,
        });
        let (alloc, frame) = (func.locals.push(Ty::I64), func.locals.push(Ty::I64));
        Builder {
            shared,
            func,
            block,
            alloc,
            pending: 0,
            room: 0,
            frame,
            stack: None,
            unwindings: 0,
            place: 0,
        }
    }

    pub fn local(&mut self, ty: Ty) -> Local {
        self.func.locals.push(ty)
    }

    pub fn type_of(&self, operand: Operand) -> Ty {
        match operand {
            Operand::Local(local) => self.func.locals[local],
            Operand::Const(ty, _) => ty,
            Operand::Symbol(..) | Operand::Worker => Ty::I64,
        }
    }

    /// A new block, which is cold if the current one is.
    pub fn new_block(&mut self, cold: bool) -> Block {
        let current = &self.func.blocks[self.block];
        let (cold, pos) = (cold || current.cold, current.pos);
        self.func.blocks.push(BlockData { insts: Vec::new(), exit: Exit::Unreachable, cold, pos })
    }

    pub fn push(&mut self, inst: Inst) {
        self.func.blocks[self.block].insts.push(inst);
    }

    /// Brings the allocation pointer up to date and gives it.
    pub fn settled_alloc(&mut self) -> Operand {
        let (alloc, pending) = (self.alloc, std::mem::take(&mut self.pending));
        if pending != 0 {
            self.push(Inst::Binary {
                to: alloc,
                op: BinaryOp::Add,
                args: [alloc.into(), word(pending as u64)],
            });
        }
        alloc.into()
    }

    pub fn exit(&mut self, exit: Exit) {
        self.settled_alloc();
        self.func.blocks[self.block].exit = exit;
    }

    /// Ends the block with a jump to `next` and goes on there.
    pub fn fall_into(&mut self, next: Block) {
        self.exit(Exit::Goto(next));
        self.block = next;
    }

    /// Goes on in a new block where `test` holds, and gives the block where it does not.
    pub fn branch(&mut self, test: Operand, rarely: bool) -> Block {
        let no = self.new_block(false);
        self.branch_else(test, rarely, no);
        no
    }

    /// Goes on in a new block where `test` holds, and otherwise to `no`.
    pub fn branch_else(&mut self, test: Operand, rarely: bool, no: Block) {
        let yes = self.new_block(rarely);
        self.exit(Exit::Branch { test, yes, no });
        self.block = yes;
    }

    pub fn assign(&mut self, to: Local, from: Operand) {
        self.push(Inst::Move { to, from });
    }

    fn compute(&mut self, ty: Ty, inst: impl FnOnce(Local) -> Inst) -> Operand {
        let to = self.local(ty);
        self.push(inst(to));
        to.into()
    }

    pub fn copy(&mut self, from: Operand) -> Operand {
        self.compute(self.type_of(from), |to| Inst::Move { to, from })
    }

    pub fn unary(&mut self, op: UnaryOp, ty: Ty, arg: Operand) -> Operand {
        self.compute(ty, |to| Inst::Unary { to, op, arg })
    }

    pub fn binary(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Operand {
        self.compute(self.type_of(left), |to| Inst::Binary { to, op, args: [left, right] })
    }

    pub fn offset(&mut self, base: Operand, bytes: i32) -> Operand {
        if bytes == 0 { base } else { self.binary(BinaryOp::Add, base, word(bytes as u64)) }
    }

    pub fn compare(&mut self, op: CompareOp, left: Operand, right: Operand) -> Operand {
        self.compute(Ty::I8, |to| Inst::Compare { to, op, args: [left, right] })
    }

    pub fn load_ordered(&mut self, ty: Ty, from: Address, alias: Alias, order: Order) -> Operand {
        self.compute(ty, |to| Inst::Load { to, from, alias, order })
    }

    pub fn load(&mut self, ty: Ty, from: Address, alias: Alias) -> Operand {
        self.load_ordered(ty, from, alias, Order::Plain)
    }

    /// A word of an object or a descriptor that never changes.
    pub fn load_word(&mut self, base: impl Into<Operand>, offset: usize) -> Operand {
        self.load(Ty::I64, at(base, offset as i32), Alias::Immutable)
    }

    pub fn store(&mut self, to: Address, value: Operand, alias: Alias) {
        self.push(Inst::Store { to, value, alias, order: Order::Plain });
    }

    pub fn address(&mut self, address: Address) -> Operand {
        let base = self.offset(address.base, address.offset);
        let Some((index, scale)) = address.index else { return base };
        let scaled = self.binary(BinaryOp::Mul, index, word(scale.into()));
        self.binary(BinaryOp::Add, base, scaled)
    }

    /// The bits of any value as an integer of its own size.
    pub fn as_int(&mut self, value: Operand) -> Operand {
        match self.type_of(value) {
            Ty::F32 => self.unary(UnaryOp::Bitcast, Ty::I32, value),
            Ty::F64 => self.unary(UnaryOp::Bitcast, Ty::I64, value),
            _ => value,
        }
    }

    /// The bits of any value, zero-extended to a word.
    pub fn widen(&mut self, value: Operand) -> Operand {
        match self.as_int(value) {
            Operand::Const(_, bits) => word(bits),
            bits if self.type_of(bits) == Ty::I64 => bits,
            bits => self.unary(UnaryOp::ZeroExtend, Ty::I64, bits),
        }
    }

    /// The value of type `ty` in the low bits of an integer.
    pub fn narrow(&mut self, value: Operand, ty: Ty) -> Operand {
        let int = match ty {
            Ty::F32 => Ty::I32,
            Ty::F64 => Ty::I64,
            _ => ty,
        };
        let is_wider = bytes_of(self.type_of(value)) > bytes_of(int);
        let bits = if is_wider { self.unary(UnaryOp::Truncate, int, value) } else { value };
        if int == ty { bits } else { self.unary(UnaryOp::Bitcast, ty, bits) }
    }

    pub fn call(&mut self, callee: Callee, args: Operands, results: &[Ty]) -> Operands {
        let results: smallvec::SmallVec<[Local; 2]> =
            results.iter().map(|&ty| self.local(ty)).collect();
        let values = results.iter().map(|&result| result.into()).collect();
        self.push(Inst::Call(Box::new(Call { callee, args, results })));
        values
    }

    /// Calls a runtime function that takes the worker and then `args`.
    pub fn call_runtime(&mut self, name: &str, args: &[Operand], results: &[Ty]) -> Operands {
        let callee = Callee::C(Operand::Symbol(Symbol::Extern(self.shared.extern_id(name)), 0));
        self.call(
            callee,
            std::iter::once(Operand::Worker).chain(args.iter().copied()).collect(),
            results,
        )
    }

    pub fn call_cold(&mut self, name: &str) {
        let preserving =
            self.shared.extern_id(&format!("{name}{}", weft_abi::entry::PRESERVING_SUFFIX));
        self.call(
            Callee::Cold { plain: self.shared.extern_id(name), preserving },
            Operands::new(),
            &[],
        );
    }
}

//! Checks the rules that the types in `ir.rs` state.

use crate::*;
use cranelift_entity::SecondaryMap;
use std::fmt;

#[derive(Debug)]
pub struct VerifyError(String);

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for VerifyError {}

type Checked = Result<(), &'static str>;

fn require(holds: bool, otherwise: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(otherwise) }
}

pub fn verify(module: &Module, registers: Registers) -> Result<(), VerifyError> {
    for (id, data) in &module.data {
        let fits = |at: u32| at.is_multiple_of(8) && at as usize + 8 <= data.bytes.len();
        if !data.addresses.iter().all(|&(at, symbol, _)| fits(at) && exists(module, symbol)) {
            return Err(VerifyError(format!("{id} holds a misplaced or unknown address")));
        }
    }
    for (id, func) in &module.funcs {
        let checker = Checker { module, registers, func };
        checker.func().map_err(|problem| VerifyError(format!("{problem}, in\nfun {id} {func}")))?;
    }
    Ok(())
}

fn exists(module: &Module, symbol: Symbol) -> bool {
    match symbol {
        Symbol::Func(id) => module.funcs.is_valid(id),
        Symbol::Data(id) => module.data.is_valid(id),
        Symbol::Extern(id) => module.externs.is_valid(id),
    }
}

/// How many integers and floats there are among the types of values that travel in registers.
fn classes(types: impl IntoIterator<Item = Ty>) -> Result<(usize, usize), &'static str> {
    types.into_iter().try_fold((0, 0), |(ints, floats), ty| match ty {
        Ty::I64 => Ok((ints + 1, floats)),
        Ty::F64 => Ok((ints, floats + 1)),
        _ => Err("only i64 and f64 travel in registers"),
    })
}

struct Checker<'a> {
    module: &'a Module,
    registers: Registers,
    func: &'a Func,
}

impl Checker<'_> {
    fn func(&self) -> Result<(), String> {
        let func = self.func;
        require(!func.blocks.is_empty(), "there is no entry block")?;
        self.fit_registers(func.params.iter().map(|&param| func.locals[param]))?;
        self.fit_result_registers(func.results().iter().copied())?;
        let mut later = func.blocks.values().skip(1).flat_map(|block| &block.insts);
        require(
            !later.any(|inst| matches!(inst, Inst::StackAddress { .. })),
            "a stack address is taken outside the entry",
        )?;
        for (id, block) in &func.blocks {
            for inst in &block.insts {
                let checked = self.operands(&inst.reads()).and_then(|()| self.inst(inst));
                checked.map_err(|problem| format!("{id}: `{inst}`: {problem}"))?;
            }
            let checked = self.operands(&block.exit.reads()).and_then(|()| self.exit(&block.exit));
            checked.map_err(|problem| format!("{id}: `{}`: {problem}", block.exit))?;
        }
        require(func.reverse_postorder().len() == func.blocks.len(), "a block is unreachable")?;
        self.assigned_before_use()
    }

    fn fit_registers(&self, types: impl Iterator<Item = Ty>) -> Checked {
        let (ints, floats) = classes(types)?;
        require(
            ints <= self.registers.ints && floats <= self.registers.floats,
            "more values than registers",
        )
    }

    fn fit_result_registers(&self, types: impl Iterator<Item = Ty>) -> Checked {
        let (ints, floats) = classes(types)?;
        require(
            ints <= self.registers.int_results && floats <= self.registers.float_results,
            "too many results",
        )
    }

    /// Checks the arguments of a jump or a stacked call, and returns its target if that is known.
    fn target(&self, to: Operand, args: &[Operand]) -> Result<Option<&Func>, &'static str> {
        self.all(&[to], Ty::I64)?;
        self.fit_registers(self.types(args))?;
        let Operand::Symbol(Symbol::Func(id), _) = to else { return Ok(None) };
        let target = &self.module.funcs[id];
        Ok(Some(target))
    }

    fn operands(&self, operands: &[Operand]) -> Checked {
        operands.iter().try_for_each(|&operand| match operand {
            Operand::Local(local) => require(self.func.locals.is_valid(local), "unknown local"),
            Operand::Const(ty, bits) => {
                require(ty.bits() == 64 || bits >> ty.bits() == 0, "constant too wide")
            }
            Operand::Symbol(symbol, _) => require(exists(self.module, symbol), "unknown symbol"),
            Operand::Worker => Ok(()),
        })
    }

    fn types<'a>(&'a self, operands: &'a [Operand]) -> impl Iterator<Item = Ty> + 'a {
        operands.iter().map(|&operand| self.func.type_of(operand))
    }

    fn all(&self, operands: &[Operand], ty: Ty) -> Checked {
        require(self.types(operands).all(|found| found == ty), "an operand has the wrong type")
    }

    fn address(&self, address: &Address) -> Checked {
        self.all(&[address.base, address.index.map_or(address.base, |(index, _)| index)], Ty::I64)
    }

    fn inst(&self, inst: &Inst) -> Checked {
        use BinaryOp::*;
        let ty = |local: &Local| self.func.locals[*local];
        match inst {
            Inst::Move { to, from } => self.all(&[*from], ty(to)),
            Inst::Unary { to, op, arg } => {
                require(converts(*op, self.func.type_of(*arg), ty(to)), "wrong types")
            }
            Inst::Binary { to, op, args } => {
                require(
                    matches!(op, FAdd | FSub | FMul | FDiv) == ty(to).is_float(),
                    "wrong class",
                )?;
                self.all(args, ty(to))
            }
            Inst::Compare { to, op, args } => {
                let compared = self.func.type_of(args[0]);
                let on_floats = matches!(op, CompareOp::FEq | CompareOp::FLt | CompareOp::FLe);
                require(on_floats == compared.is_float() && ty(to) == Ty::I8, "wrong types")?;
                self.all(args, compared)
            }
            Inst::Overflowing { to, overflow, op, args } => {
                require(
                    matches!(op, Add | Sub | Mul) && !ty(to).is_float() && ty(overflow) == Ty::I8,
                    "wrong types",
                )?;
                self.all(args, ty(to))
            }
            Inst::Select { to, test, args } => {
                self.all(&[*test], Ty::I8).and(self.all(args, ty(to)))
            }
            Inst::Load { from, order, .. } => {
                require(*order != Order::Release, "a load cannot release").and(self.address(from))
            }
            Inst::Store { to, .. } => self.address(to),
            Inst::CompareSwap { to, at, expected, new } => {
                self.atomic(ty(to), at, &[*expected, *new])
            }
            Inst::FetchAdd { to, at, amount } => self.atomic(ty(to), at, &[*amount]),
            Inst::CopyBytes { .. } | Inst::ZeroBytes { .. } => self.all(&inst.reads(), Ty::I64),
            Inst::StackAddress { to, .. } => self.all(&[Operand::Local(*to)], Ty::I64),
            Inst::Call(call) => self.call(call),
        }
    }

    fn atomic(&self, ty: Ty, at: &Address, values: &[Operand]) -> Checked {
        require(!ty.is_float(), "wrong class").and(self.address(at)).and(self.all(values, ty))
    }

    fn call(&self, call: &Call) -> Checked {
        match call.callee {
            Callee::Native(id) => {
                let callee = &self.module.funcs[id];
                require(callee.is_native(), "the callee is not native")?;
                let params = callee.params.iter().map(|&param| callee.locals[param]);
                require(params.eq(self.types(&call.args)), "the arguments do not match")?;
                let results = call.results.iter().map(|&result| &self.func.locals[result]);
                require(results.eq(callee.results()), "the results do not match")
            }
            Callee::C(callee) => require(call.results.len() <= 1, "too many results")
                .and(self.all(&[callee], Ty::I64)),
            Callee::Stacked(callee) => {
                self.fit_result_registers(
                    call.results.iter().map(|&result| self.func.locals[result]),
                )?;
                let is_stacked =
                    |callee: &Func| matches!(callee.convention, Convention::Stacked(_));
                require(
                    self.target(callee, &call.args)?.is_none_or(is_stacked),
                    "the callee is not stacked",
                )
            }
            Callee::Cold { .. } => {
                let worker_alone = call.args.iter().all(|&arg| arg == Operand::Worker);
                require(
                    worker_alone && call.results.is_empty(),
                    "a cold call takes the worker alone",
                )
            }
        }
    }

    fn exit(&self, exit: &Exit) -> Checked {
        let is_target =
            |block: Block| self.func.blocks.is_valid(block) && block != self.func.entry();
        require(
            exit.successors().into_iter().all(is_target),
            "the target is unknown, or is the entry",
        )?;
        match exit {
            Exit::Goto(_) | Exit::Unreachable => Ok(()),
            Exit::Branch { test, .. } => self.all(&[*test], Ty::I8),
            Exit::Switch { on, cases, default } => {
                let ty = self.func.type_of(*on);
                require(
                    !ty.is_float() && (default.is_some() || !cases.is_empty()),
                    "nothing to switch on",
                )?;
                let mut values: Vec<_> = cases.iter().map(|&(value, _)| value).collect();
                values.sort_unstable();
                require(values.is_sorted_by(|a, b| a < b), "a case is repeated")?;
                values
                    .last()
                    .map_or(Ok(()), |&largest| self.operands(&[Operand::Const(ty, largest)]))
            }
            Exit::Jump { to, args } => {
                require(!self.func.is_native(), "a native function cannot jump")?;
                let target = self.target(*to, args)?;
                require(
                    target.is_none_or(|target| target.convention == self.func.convention),
                    "the target has another convention",
                )
            }
            Exit::Return(values) => require(
                self.types(values).eq(self.func.results().iter().copied()),
                "the results do not match",
            ),
        }
    }

    /// Walks back from each use until it meets an assignment. Reaching the entry is the error.
    fn assigned_before_use(&self) -> Result<(), String> {
        let func = self.func;
        let mut predecessors = SecondaryMap::<Block, Vec<Block>>::new();
        let mut assigned_in = SecondaryMap::<Local, Vec<Block>>::new();
        let mut live_into = SecondaryMap::<Local, Vec<Block>>::new();
        func.params.iter().for_each(|&param| assigned_in[param].push(func.entry()));
        for (id, block) in &func.blocks {
            block.exit.successors().into_iter().for_each(|next| predecessors[next].push(id));
            let steps = block.insts.iter().map(|inst| (inst.reads(), inst.assigns()));
            for (reads, assigns) in steps.chain([(block.exit.reads(), Default::default())]) {
                for operand in reads {
                    if let Operand::Local(local) = operand
                        && assigned_in[local].last() != Some(&id)
                    {
                        live_into[local].push(id);
                    }
                }
                assigns.into_iter().for_each(|local| assigned_in[local].push(id));
            }
        }
        let mut settled = SecondaryMap::<Block, Option<Local>>::new();
        for (local, pending) in live_into.iter_mut() {
            assigned_in[local].iter().for_each(|&block| settled[block] = Some(local));
            while let Some(block) = pending.pop() {
                if block == func.entry() {
                    return Err(format!("{local} may be read before it is assigned"));
                }
                pending.extend(
                    predecessors[block]
                        .iter()
                        .filter(|&&before| settled[before].replace(local) != Some(local)),
                );
            }
        }
        Ok(())
    }
}

fn converts(op: UnaryOp, from: Ty, to: Ty) -> bool {
    use UnaryOp::*;
    let floats = (from.is_float(), to.is_float());
    match op {
        SignExtend | ZeroExtend => floats == (false, false) && from.bits() <= to.bits(),
        Truncate => floats == (false, false) && from.bits() >= to.bits(),
        Bitcast => from.bits() == to.bits(),
        IntToFloat => floats == (false, true),
        FloatToInt => floats == (true, false),
        FloatResize => floats == (true, true),
        LeadingZeros | TrailingZeros | PopCount => from == to && !from.is_float(),
        FNeg | FAbs | FSqrt | FFloor | FCeil | FTrunc | FNearest => from == to && from.is_float(),
    }
}

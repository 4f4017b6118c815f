//! One Flat function to Cranelift IR: locals, control flow and calls.

mod arithmetic;
mod memory;

use crate::Compiler;
use crate::machine_code::Target;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::{self, AbiParam, InstBuilder, Signature, Value, types};
use cranelift_codegen::isa::CallConv;
use cranelift_entity::{PrimaryMap, SecondaryMap};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Switch, Variable};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use weft_flat::{Block, Call, Callee, Effort, Exit, Func, Inst, Local, Operand, Symbol, Ty};

type Values = SmallVec<[Value; 8]>;

/// Up to this many cases, comparing one by one beats a table.
const MOST_CHAINED_CASES: usize = 4;

#[derive(Clone, Copy, Default)]
enum Binding {
    #[default]
    Unassigned,
    Value(Value),
    Variable(Variable),
}

struct Translator<'a> {
    compiler: &'a Compiler<'a>,
    func: &'a Func,
    builder: FunctionBuilder<'a>,
    /// Whether Cranelift's optimiser will run, and may merge or move accesses.
    optimised: bool,
    locals: SecondaryMap<Local, Binding>,
    blocks: PrimaryMap<Block, ir::Block>,
    signatures: FxHashMap<Signature, ir::SigRef>,
    /// The copy of the pinned register that the current block has made since its last call.
    worker: Option<Value>,
}

pub fn translate(
    compiler: &Compiler,
    effort: Effort,
    func: &Func,
    out: &mut ir::Function,
    scratch: &mut FunctionBuilderContext,
) {
    let params = func.params.iter().map(|&param| func.locals[param]);
    out.signature = signature(CallConv::Tail, params, func.results().iter().copied());
    let mut builder = FunctionBuilder::new(out, scratch);
    let blocks = func.blocks.keys().map(|_| builder.create_block()).collect();
    let mut locals = SecondaryMap::with_capacity(func.locals.len());
    for local in func.reassigned() {
        locals[local] = Binding::Variable(builder.declare_var(machine_type(func.locals[local])));
    }
    let (optimised, signatures) = (effort == Effort::Loops, FxHashMap::default());
    let mut translator =
        Translator { compiler, func, builder, optimised, locals, blocks, signatures, worker: None };
    for block in func.reverse_postorder() {
        translator.block(block);
    }
    translator.builder.seal_all_blocks();
    translator.builder.finalize(compiler.isas.get(effort).frontend_config());
}

fn machine_type(ty: Ty) -> ir::Type {
    match ty {
        Ty::I8 => types::I8,
        Ty::I16 => types::I16,
        Ty::I32 => types::I32,
        Ty::I64 => types::I64,
        Ty::F32 => types::F32,
        Ty::F64 => types::F64,
    }
}

fn signature(
    call_conv: CallConv,
    params: impl Iterator<Item = Ty>,
    results: impl Iterator<Item = Ty>,
) -> Signature {
    let param = |ty| AbiParam::new(machine_type(ty));
    Signature {
        params: params.map(param).collect(),
        returns: results.map(param).collect(),
        call_conv,
    }
}

impl Translator<'_> {
    fn block(&mut self, id: Block) {
        let (func, block) = (self.func, self.blocks[id]);
        self.builder.switch_to_block(block);
        self.worker = None;
        if self.compiler.options.line_tables {
            self.builder.set_srcloc(ir::SourceLoc::new(id.as_u32()));
        }
        if id == func.entry() {
            self.builder.append_block_params_for_function_params(block);
            self.builder.seal_block(block);
            for (index, &param) in func.params.iter().enumerate() {
                self.assign(param, self.builder.block_params(block)[index]);
            }
        } else if func.blocks[id].cold {
            self.builder.set_cold_block(block);
        }
        func.blocks[id].insts.iter().for_each(|inst| self.inst(inst));
        self.exit(&func.blocks[id].exit);
    }

    fn assign(&mut self, local: Local, value: Value) {
        match self.locals[local] {
            Binding::Variable(variable) => self.builder.def_var(variable, value),
            _ => self.locals[local] = Binding::Value(value),
        }
    }

    fn value(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Local(local) => match self.locals[local] {
                Binding::Value(value) => value,
                Binding::Variable(variable) => self.builder.use_var(variable),
                Binding::Unassigned => {
                    panic!("{local} is read before it is assigned in {}", self.func)
                }
            },
            Operand::Const(Ty::F32, bits) => {
                self.builder.ins().f32const(Ieee32::with_bits(bits as u32))
            }
            Operand::Const(Ty::F64, bits) => self.builder.ins().f64const(Ieee64::with_bits(bits)),
            Operand::Const(ty, bits) => self.builder.ins().iconst(machine_type(ty), bits as i64),
            Operand::Symbol(symbol, offset) => self.symbol(symbol, offset.into()),
            Operand::Worker => {
                *self.worker.get_or_insert_with(|| self.builder.ins().get_pinned_reg(types::I64))
            }
        }
    }

    fn values(&mut self, operands: &[Operand]) -> Values {
        operands.iter().map(|&operand| self.value(operand)).collect()
    }

    fn symbol(&mut self, symbol: Symbol, offset: i64) -> Value {
        let (target, start) = match symbol {
            Symbol::Func(id) => (Target::Func(id), 0),
            Symbol::Extern(id) => (Target::Extern(id), 0),
            Symbol::Data(id) => {
                let (segment, start) = self.compiler.layout.place(id);
                (Target::Segment(segment), start)
            }
        };
        let (name, offset) = (target.name(self.builder.func), (start + offset).into());
        // A near address is relocated like a call, which would turn a shared library's variable into a PLT entry.
        let colocated = !matches!(target, Target::Extern(_));
        let global = self.builder.create_global_value(ir::GlobalValueData::Symbol {
            name,
            offset,
            colocated,
            tls: false,
        });
        self.builder.ins().symbol_value(types::I64, global)
    }

    fn inst(&mut self, inst: &Inst) {
        let locals = &self.func.locals;
        let (to, value) = match *inst {
            Inst::Move { to, from } => (to, self.value(from)),
            Inst::Unary { to, op, arg } => (to, self.unary(op, arg, locals[to])),
            Inst::Binary { to, op, args } => (to, self.binary(op, args)),
            Inst::Compare { to, op, args } => (to, self.compare(op, args)),
            Inst::Overflowing { to, overflow, op, args } => {
                let (result, overflowed) = self.overflowing(op, args);
                self.assign(overflow, overflowed);
                (to, result)
            }
            Inst::Select { to, test, args } => {
                let [test, yes, no] = [test, args[0], args[1]].map(|operand| self.value(operand));
                (to, self.builder.ins().select(test, yes, no))
            }
            Inst::Load { to, from, order, .. } => (to, self.load(locals[to], from, order)),
            Inst::CompareSwap { to, at, expected, new } => {
                (to, self.compare_swap(at, expected, new))
            }
            Inst::FetchAdd { to, at, amount } => (to, self.fetch_add(at, amount)),
            Inst::StackAddress { to, reserve } => (to, self.stack_address(reserve)),
            Inst::Store { to, value, order, .. } => return self.store(to, value, order),
            Inst::CopyBytes { to, from, count } => {
                return self.call_library(ir::LibCall::Memmove, [to, from, count]);
            }
            Inst::ZeroBytes { to, count } => {
                return self
                    .call_library(ir::LibCall::Memset, [to, Operand::Const(Ty::I32, 0), count]);
            }
            Inst::Call(ref call) => return self.call(call),
        };
        self.assign(to, value);
    }

    /// A call's own arguments decide its signature: no convention here passes anything that the callee must pop.
    fn call_signature(
        &mut self,
        call_conv: CallConv,
        args: &[Operand],
        results: impl Iterator<Item = Ty>,
    ) -> ir::SigRef {
        let wanted = signature(call_conv, args.iter().map(|&arg| self.func.type_of(arg)), results);
        *self
            .signatures
            .entry(wanted)
            .or_insert_with_key(|wanted| self.builder.import_signature(wanted.clone()))
    }

    fn import(&mut self, target: Target, signature: ir::SigRef) -> ir::FuncRef {
        let name = target.name(self.builder.func);
        self.builder.import_function(ir::ExtFuncData {
            name,
            signature,
            colocated: true,
            patchable: false,
        })
    }

    fn call_library(&mut self, callee: ir::LibCall, args: [Operand; 3]) {
        let signature = self.call_signature(CallConv::SystemV, &args, std::iter::empty());
        let (callee, args) = (self.import(Target::Library(callee), signature), self.values(&args));
        self.builder.ins().call(callee, &args);
        self.worker = None;
    }

    fn call(&mut self, Call { callee, args, results }: &Call) {
        let symbol = |symbol| Operand::Symbol(symbol, 0);
        let (call_conv, callee, args) = match *callee {
            Callee::Native(id) => (CallConv::Tail, symbol(Symbol::Func(id)), &args[..]),
            Callee::Stacked(callee) => (CallConv::Tail, callee, &args[..]),
            Callee::C(callee) => (CallConv::SystemV, callee, &args[..]),
            Callee::Cold { preserving, .. } => {
                (CallConv::PreserveAll, symbol(Symbol::Extern(preserving)), &[Operand::Worker][..])
            }
        };
        let locals = &self.func.locals;
        let signature =
            self.call_signature(call_conv, args, results.iter().map(|&result| locals[result]));
        let args = self.values(args);
        let call = if let Some(callee) = self.import_named(callee, signature) {
            self.builder.ins().call(callee, &args)
        } else {
            let address = self.value(callee);
            self.builder.ins().call_indirect(signature, address, &args)
        };
        self.worker = None;
        for (index, &result) in results.iter().enumerate() {
            self.assign(result, self.builder.inst_results(call)[index]);
        }
    }

    /// `None` if the callee is computed.
    fn import_named(&mut self, callee: Operand, signature: ir::SigRef) -> Option<ir::FuncRef> {
        match callee {
            Operand::Symbol(Symbol::Func(id), 0) => Some(self.import(Target::Func(id), signature)),
            Operand::Symbol(Symbol::Extern(id), 0) => {
                Some(self.import(Target::Extern(id), signature))
            }
            _ => None,
        }
    }

    fn exit(&mut self, exit: &Exit) {
        match exit {
            Exit::Goto(to) => _ = self.builder.ins().jump(self.blocks[*to], &[]),
            Exit::Branch { test, yes, no } => {
                let test = self.value(*test);
                self.builder.ins().brif(test, self.blocks[*yes], &[], self.blocks[*no], &[]);
            }
            Exit::Switch { on, cases, default } => self.switch(*on, cases, *default),
            Exit::Jump { to, args } => {
                let results = self.func.results().iter().copied();
                let (signature, args) =
                    (self.call_signature(CallConv::Tail, args, results), self.values(args));
                if let Some(callee) = self.import_named(*to, signature) {
                    self.builder.ins().return_call(callee, &args);
                } else {
                    let address = self.value(*to);
                    self.builder.ins().return_call_indirect(signature, address, &args);
                }
            }
            Exit::Return(values) => {
                let values = self.values(values);
                self.builder.ins().return_(&values);
            }
            Exit::Unreachable => _ = self.builder.ins().trap(ir::TrapCode::unwrap_user(1)),
        }
    }

    fn switch(&mut self, on: Operand, cases: &[(u64, Block)], default: Option<Block>) {
        let (cases, default) = match (default, cases) {
            (Some(default), _) => (cases, self.blocks[default]),
            (None, [others @ .., (_, last)]) => (others, self.blocks[*last]),
            (None, []) => unreachable!("one of the cases matches"),
        };
        let (ty, on) = (self.func.type_of(on), self.value(on));
        if cases.len() > MOST_CHAINED_CASES {
            let mut switch = Switch::new();
            cases.iter().for_each(|&(value, to)| switch.set_entry(value.into(), self.blocks[to]));
            // `Switch` compares with 64-bit immediates.
            let on = if ty == Ty::I64 { on } else { self.builder.ins().uextend(types::I64, on) };
            return switch.emit(&mut self.builder, on, default);
        }
        for &(value, to) in cases {
            let (value, next) =
                (self.value(Operand::Const(ty, value)), self.builder.create_block());
            let matches = self.builder.ins().icmp(IntCC::Equal, on, value);
            self.builder.ins().brif(matches, self.blocks[to], &[], next, &[]);
            self.builder.seal_block(next);
            self.builder.switch_to_block(next);
        }
        self.builder.ins().jump(default, &[]);
    }
}

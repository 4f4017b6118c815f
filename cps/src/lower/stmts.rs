//! Lowers statements and primitives.

use super::body::Body;
use super::builder::{Builder, at};
use super::layout::Rep;
use super::statics::{Section, word};
use crate::ir::*;
use weft_abi::{SEQUENCE_DATA, SEQUENCE_LENGTH, WORD, entry};
use weft_flat::{self as flat, Address, Alias, Inst, Local, Operand, Operands, Order, Symbol, Ty};

/// A mutable place in the heap.
struct Slot {
    address: Address,
    rep: Rep,
    alias: Alias,
}

impl Body<'_> {
    pub fn lower_stmt(&mut self, stmt: &Stmt) {
        let args = self.operands(&stmt.args);
        let Some(var) = stmt.var else { return self.lower_effect(stmt, &args) };
        let (to, ty) = (self.local(var), self.rep(var).ty);
        let (layouts, statics) = (&self.shared.layouts, &self.shared.statics);
        let value = match stmt.op {
            Op::Tuple | Op::Prim(Prim::RefNew) => {
                let record = &layouts.records[self.plan.func.vars[var]];
                self.object(word(record.header(0).0), record, &args, 0)
            }
            Op::Select(index) => {
                let offset = layouts.records[self.type_of(stmt.args[0])].fields[index as usize].1;
                self.b.load(ty, at(args[0], WORD as i32 + offset), Alias::Immutable)
            }
            Op::Construct(con) => self.construct(con, ty, &args),
            Op::Field(con, index) => self.field(con, index, ty, args[0]),
            Op::Closure(func) => {
                let shape = &statics.closures[&(func, args.len())];
                self.object(Section::Descriptors.at(shape.descriptor), &shape.record, &args, 0)
            }
            Op::GetGlobal(global) => {
                self.b.load(ty, at(statics.globals[global], 0), Alias::Immutable)
            }
            Op::SetGlobal(_) | Op::Fill(..) => panic!("{:?} gives no value", stmt.op),
            Op::Prim(prim) => return self.lower_prim(prim, stmt, var, to, &args),
        };
        self.b.assign(to, value);
    }

    fn lower_prim(&mut self, prim: Prim, stmt: &Stmt, var: Var, to: Local, args: &[Operand]) {
        let ty = self.rep(var).ty;
        let value = match prim {
            Prim::Unary(op) => return self.b.push(Inst::Unary { to, op, arg: args[0] }),
            Prim::Binary(op) => match self.wrapped_result(op, stmt) {
                Some(known) => known.into(),
                None => return self.b.push(Inst::Binary { to, op, args: [args[0], args[1]] }),
            },
            Prim::Compare(op) => {
                return self.b.push(Inst::Compare { to, op, args: [args[0], args[1]] });
            }
            Prim::Overflows(op) => {
                let wrapped = self.b.local(self.b.type_of(args[0]));
                if self.point.1 + 1 == self.plan.func.conts[self.point.0].stmts.len() {
                    self.wrapped.insert((self.point.0, op, stmt.args[0], stmt.args[1]), wrapped);
                }
                return self.b.push(Inst::Overflowing {
                    to: wrapped,
                    overflow: to,
                    op,
                    args: [args[0], args[1]],
                });
            }
            Prim::Choose => {
                return self.b.push(Inst::Select { to, test: args[0], args: [args[1], args[2]] });
            }
            Prim::Identical | Prim::Aliased => {
                let [left, right] = [args[0], args[1]].map(|arg| self.b.as_int(arg));
                self.b.compare(CompareOp::Eq, left, right)
            }
            Prim::ConIndex => return self.con_index(to, self.type_of(stmt.args[0]), args[0]),
            Prim::IsSmall => {
                let low = self.b.binary(BinaryOp::And, args[0], word(1));
                self.b.compare(CompareOp::Ne, low, word(0))
            }
            Prim::FromSmall => self.b.binary(BinaryOp::AShr, args[0], word(1)),
            Prim::ToSmall => {
                let doubled = self.b.binary(BinaryOp::Shl, args[0], word(1));
                self.b.binary(BinaryOp::Or, doubled, word(1))
            }
            Prim::RefGet(field) | Prim::SeqGet(field) => {
                let slot = self.slot(stmt, args, field);
                self.b.load_ordered(
                    ty,
                    slot.address,
                    slot.alias,
                    self.load_order(stmt.args[0], slot.rep.pointer),
                )
            }
            Prim::RefCompareSwap | Prim::SeqCompareSwap => {
                let (slot, &[.., expected, new]) = (self.slot(stmt, args, 0), args) else {
                    panic!("too few arguments")
                };
                if slot.rep.pointer {
                    self.b.write_barrier(slot.address, new, slot.alias);
                }
                let [expected, new] = [expected, new].map(|arg| self.b.as_int(arg));
                let old = self.b.local(self.b.type_of(new));
                self.b.push(Inst::CompareSwap { to: old, at: slot.address, expected, new });
                self.b.narrow(old.into(), ty)
            }
            Prim::RefFetchAdd | Prim::SeqFetchAdd => {
                let at = self.slot(stmt, args, 0).address;
                return self.b.push(Inst::FetchAdd { to, at, amount: args[args.len() - 1] });
            }
            Prim::SeqNew => {
                let (element, live) =
                    (&self.shared.layouts.records[self.plan.func.vars[var]], self.live());
                return self.b.allocate_sequence(to, element, args[0], &live);
            }
            Prim::Scratch => {
                let slots = std::mem::offset_of!(weft_abi::Worker, scratch) - SEQUENCE_DATA;
                self.b.address(Address {
                    base: Operand::Worker,
                    index: Some((args[0], (weft_abi::SCRATCH_LENGTH * WORD) as u32)),
                    offset: slots as i32,
                })
            }
            Prim::SeqLength => self.b.load_word(args[0], SEQUENCE_LENGTH),
            Prim::SeqFreeze | Prim::Cast => args[0],
            Prim::BytesGet => {
                self.b.load(ty, element(args[0], args[1], 1, 0), Alias::Element(Ty::I8))
            }
            Prim::Peek => self.b.load(ty, at(args[0], 0), Alias::Element(Ty::I8)),
            Prim::Address(import) => {
                self.symbol(import).expect("only a named import has an address")
            }
            Prim::Import(import) => self.call_import(import, stmt, args)[0],
            Prim::Backtrace => {
                let args = [args[0], self.b.widen(args[1])];
                self.b.call_runtime(entry::BACKTRACE, &args, &[Ty::I64])[0]
            }
            Prim::RefNew
            | Prim::Raising(_)
            | Prim::Caught
            | Prim::RefSet(_)
            | Prim::SeqSet(_)
            | Prim::SeqCopy
            | Prim::BytesSet
            | Prim::Poke
            | Prim::Touch
            | Prim::Cold
            | Prim::Unpolled => {
                panic!("{prim:?} gives no value here")
            }
        };
        self.b.assign(to, value);
    }

    fn lower_effect(&mut self, stmt: &Stmt, args: &[Operand]) {
        match stmt.op {
            Op::SetGlobal(global) => {
                let pointer = self.shared.layouts.rep(self.shared.program.globals[global]).pointer;
                self.b.store_mutable(
                    at(self.shared.statics.globals[global], 0),
                    args[0],
                    pointer,
                    Alias::Immutable,
                );
            }
            Op::Prim(Prim::RefSet(field) | Prim::SeqSet(field)) => {
                let slot = self.slot(stmt, args, field);
                self.b.store_mutable(
                    slot.address,
                    args[args.len() - 1],
                    slot.rep.pointer,
                    slot.alias,
                );
            }
            Op::Prim(Prim::SeqCopy) => {
                let record = &self.shared.layouts.records[self.type_of(stmt.args[0])];
                if record.pointers > 0 {
                    self.b.call_runtime(entry::COPY, args, &[]);
                } else if record.bytes > 0 {
                    let [to, from] = [0, 2].map(|seq| {
                        self.b.address(element(args[seq], args[seq + 1], record.bytes, 0))
                    });
                    let count = self.b.binary(BinaryOp::Mul, args[4], word(record.bytes as u64));
                    self.b.push(Inst::CopyBytes { to, from, count });
                }
            }
            Op::Prim(Prim::BytesSet) => {
                self.b.store(element(args[0], args[1], 1, 0), args[2], Alias::Element(Ty::I8))
            }
            Op::Prim(Prim::Poke) => self.b.store(at(args[0], 0), args[1], Alias::Element(Ty::I8)),
            Op::Prim(Prim::Import(import)) => drop(self.call_import(import, stmt, args)),
            // Being live until here is all that it asks.
            Op::Prim(Prim::Touch) => {}
            Op::Prim(Prim::Unpolled | Prim::Cold) => {}
            Op::Prim(Prim::Raising(place)) => self.lower_raising(place, args.first().copied()),
            Op::Prim(Prim::Caught) => self.b.note_caught(args[0]),
            Op::Fill(con, index) => self.fill(con, index, args[0], args[1]),
            op => panic!("{op:?} gives a value"),
        }
    }

    /// The result that the overflow test just before this continuation has already computed.
    fn wrapped_result(&self, op: BinaryOp, stmt: &Stmt) -> Option<Local> {
        let &[test] = &self.plan.cfg.preds[self.point.0][..] else { return None };
        self.wrapped
            .get(&(test, op, stmt.args[0], stmt.args[1]))
            .copied()
            .filter(|_| self.b.unwindings == self.unwindings)
    }

    /// A field of the cell or the element that the statement's first arguments name.
    fn slot(&self, stmt: &Stmt, args: &[Operand], field: u16) -> Slot {
        let ty = self.type_of(stmt.args[0]);
        let record = &self.shared.layouts.records[ty];
        let (rep, offset) = record.fields[usize::from(field)];
        match self.shared.program.types[ty] {
            TypeKind::Ref(_) => {
                Slot { address: at(args[0], WORD as i32 + offset), rep, alias: Alias::Cell(rep.ty) }
            }
            _ => Slot {
                address: element(args[0], args[1], record.bytes, offset),
                rep,
                alias: Alias::Element(rep.ty),
            },
        }
    }

    fn load_order(&self, object: Value, pointer: bool) -> Order {
        match self.shared.program.types[self.type_of(object)] {
            TypeKind::Seq { mutable: false, .. } => Order::Plain,
            // Such a loop ends without waiting for anyone, and the poll after it makes the next strip read again.
            _ if self.plan.unpolled.contains(self.point.0) && !pointer => Order::Plain,
            _ => self.shared.mutable_load_order(),
        }
    }

    fn symbol(&self, import: ImportId) -> Option<Operand> {
        let name = self.shared.program.imports[import].symbol.as_ref()?;
        Some(Operand::Symbol(Symbol::Extern(self.shared.extern_id(name)), 0))
    }

    fn call_import(&mut self, id: ImportId, stmt: &Stmt, args: &[Operand]) -> Operands {
        let import = &self.shared.program.imports[id];
        if let Some(results) =
            self.b.access_local(import, args).or_else(|| self.access_frame(import, args))
        {
            return results;
        }
        let kinds: Vec<&TypeKind> =
            stmt.args.iter().map(|&arg| &self.shared.program.types[self.type_of(arg)]).collect();
        let gives_bool = stmt.var.is_some_and(|var| self.plan.func.vars[var] == Type::BOOL);
        let (symbol, result) = (
            self.symbol(id),
            stmt.var.map(|var| if gives_bool { Ty::I32 } else { self.rep(var).ty }),
        );
        let call = |b: &mut Builder| {
            let pass = |index| {
                c_argument(b, kinds[index], args[index], import.signed.get(index) == Some(&true))
            };
            let mut passed: Operands = (0..args.len()).map(pass).collect();
            b.call(
                flat::Callee::C(symbol.unwrap_or_else(|| passed.remove(0))),
                passed,
                result.as_slice(),
            )
        };
        let results = match import.mode {
            ImportMode::Pure | ImportMode::Plain => call(&mut self.b),
            ImportMode::Collects
                if stmt.var.is_some_and(|var| self.plan.func.vars[var] == Type::INT_INF) =>
            {
                let live = self.live();
                Operands::from_elem(self.b.making_int_inf(&live, |b| call(b)[0]), 1)
            }
            ImportMode::Collects => {
                let live = self.live();
                self.b.collecting(&live, call)
            }
            ImportMode::Blocking => {
                let live = self.live();
                self.b.collecting(&live, |b| {
                    b.call_runtime(entry::ENTER_BLOCKING, &[], &[]);
                    let results = call(b);
                    b.call_runtime(entry::LEAVE_BLOCKING, &[], &[]);
                    results
                })
            }
        };
        match gives_bool {
            true => Operands::from_elem(
                self.b.compare(CompareOp::Ne, results[0], Operand::Const(Ty::I32, 0)),
                1,
            ),
            false => results,
        }
    }
}

fn element(seq: Operand, index: Operand, bytes: usize, offset: i32) -> Address {
    Address { base: seq, index: Some((index, bytes as u32)), offset: SEQUENCE_DATA as i32 + offset }
}

fn c_argument(b: &mut Builder, kind: &TypeKind, value: Operand, signed: bool) -> Operand {
    match (kind, b.type_of(value)) {
        (TypeKind::Seq { .. }, _) => b.offset(value, SEQUENCE_DATA as i32),
        (TypeKind::Ref(_), _) => b.offset(value, WORD as i32),
        (_, Ty::I8 | Ty::I16) => {
            b.unary(if signed { UnaryOp::SignExtend } else { UnaryOp::ZeroExtend }, Ty::I32, value)
        }
        _ => value,
    }
}

//! Calls and returns: pushing and popping frames, entering closures, and native calls.

use super::body::Body;
use super::builder::at;
use super::convention::{ON_RETURN, Places};
use super::layout::Record;
use super::natives::Native;
use super::plan::Entry;
use super::statics::word;
use crate::ir::*;
use weft_abi::WORD;
use weft_flat::{self as flat, Alias, Operand, Operands, Ty};

impl Body<'_> {
    pub fn lower_call(&mut self, call: &Call, ret: Cont, exn: Cont) {
        if let (Callee::Func(callee), Some(native)) = (call.callee, self.shared.native(call)) {
            let args = self.operands(&call.args);
            return self.call_native(callee, native, args, ret, exn);
        }
        match self.plan.frame_at[self.point.0] {
            Some(frame) => self.push_frame(frame),
            // Tail calls can form a loop that never allocates.
            None if self.shared.may_lead_back(self.plan.id, call) => self.poll(),
            None => {}
        }
        self.tail_call(call);
    }

    /// Makes the frame with this index the current one.
    pub fn push_frame(&mut self, index: usize) {
        let frame = &self.plan.frames[index];
        let mut fields = vec![Some(self.b.frame.into())];
        fields.resize(frame.record.fields.len() - frame.saved.len(), None);
        fields.extend(frame.saved.iter().map(|&var| Some(self.local(var).into())));
        let live = self.live_unless_room(frame.record.object_bytes());
        let descriptor = self.links.descriptor(self.plan.id, frame.descriptor);
        let pushed = self.b.allocate(descriptor, &frame.record, fields, 0, &live);
        self.b.assign(self.b.frame, pushed);
    }

    /// Calls with the current frame as the continuation.
    pub fn tail_call(&mut self, call: &Call) {
        let (mut args, frame) = (self.operands(&call.args), self.b.frame.into());
        match call.callee {
            Callee::Func(callee) => self.tail_call_known(callee, args),
            Callee::Closure => {
                let closure = args.remove(0);
                self.jump_to_closure(closure, frame, &args);
            }
            Callee::Capture => self.jump_to_closure(args[0], frame, &[frame]),
            Callee::Resume => self.jump_to_closure(args[1], args[0], &[]),
        }
    }

    fn tail_call_known(&mut self, callee: FuncId, args: Operands) {
        match self.shared.natives[callee] {
            Some(native) => self.call_native(callee, native, args, Cont::RETURN, Cont::RAISE),
            None => self.b.jump(
                self.links.code(callee, Entry::Head(Cont::ENTRY)),
                self.b.frame.into(),
                args,
            ),
        }
    }

    /// The closure goes last, so that a function without captures can ignore it.
    fn jump_to_closure(&mut self, closure: Operand, frame: Operand, args: &[Operand]) {
        let code = self.b.code_of(closure, ON_RETURN);
        self.b.jump(code, frame, args.iter().copied().chain([closure]));
    }

    pub fn enter_closure(&mut self, captures: usize) {
        let mut args = self.b.enter(
            [self.machine_types(&self.plan.func.params()[captures..]), vec![Ty::I64]].concat(),
        );
        let closure = args.pop().expect("the closure comes last");
        let mut values = self
            .load_fields(closure, &self.shared.statics.closures[&(self.plan.id, captures)].record);
        values.extend(args);
        match self.shared.natives[self.plan.id] {
            Some(_) => self.tail_call_known(self.plan.id, values),
            None => self.go(Cont::ENTRY, &values),
        }
    }

    pub fn load_fields(&mut self, object: Operand, record: &Record) -> Operands {
        let load = |&(rep, offset): &(super::layout::Rep, i32)| {
            self.b.load(rep.ty, at(object, WORD as i32 + offset), Alias::Immutable)
        };
        record.fields.iter().map(load).collect()
    }

    /// Starts the code that a frame runs for a return or a raise.
    pub fn resume(&mut self, frame: usize, cont: Cont) {
        let values = self.b.enter(self.machine_types(&self.plan.func.conts[cont].params));
        self.pop_into(frame, cont, &values);
    }

    pub fn pop_into(&mut self, frame: usize, cont: Cont, values: &[Operand]) {
        self.restore(frame, self.plan.liveness.live_in(cont));
        self.b.pop_frame();
        self.go(cont, values);
    }

    /// Defines the variables `wanted`, which is sorted, from the current frame.
    pub fn restore(&mut self, index: usize, wanted: &[Var]) {
        let frame = &self.plan.frames[index];
        let definition =
            |var: Var| self.plan.definitions[var].expect("only statements are computed again");
        let mut needed = wanted.to_vec();
        for &var in frame.recomputed.iter().filter(|var| wanted.binary_search(var).is_ok()) {
            needed.extend(definition(var).args.first().and_then(|object| object.var()));
        }
        needed.sort_unstable();
        let is_needed = |var: &Var| needed.binary_search(var).is_ok();
        let recomputed: Vec<&Stmt> =
            frame.recomputed.iter().copied().filter(is_needed).map(definition).collect();
        let fields = &frame.record.fields[frame.record.fields.len() - frame.saved.len()..];
        for (&var, &(rep, offset)) in
            frame.saved.iter().zip(fields).filter(|(var, _)| is_needed(var))
        {
            let value =
                self.b.load(rep.ty, at(self.b.frame, WORD as i32 + offset), Alias::Immutable);
            self.define(var, value);
        }
        recomputed.into_iter().for_each(|stmt| self.lower_stmt(stmt));
    }

    fn native_result_types(&self, func: FuncId, native: Native) -> Vec<Ty> {
        let results = self.shared.program.funcs[func]
            .results
            .iter()
            .map(|&ty| self.shared.layouts.rep(ty).ty);
        native.raises.then_some(Ty::I64).into_iter().chain(results).collect()
    }

    fn native_result_places(&self) -> Places {
        Places::new(self.shared.registers.int_results, self.shared.registers.float_results)
    }

    fn call_native(
        &mut self,
        callee: FuncId,
        native: Native,
        args: Operands,
        ret: Cont,
        exn: Cont,
    ) {
        let args = self.b.send(self.b.parameter_places(0), args);
        let types = self.native_result_types(callee, native);
        let registers = self.native_result_places().registers(types.iter().copied());
        let target = flat::Callee::Native(self.links.func(callee, Entry::Native));
        let mut registers = self.b.call(target, args, &registers).into_iter();
        let mut results = self
            .b
            .receive(self.native_result_places(), types, |_, _| registers.next().expect("counted"));
        if native.raises {
            let exception = results.remove(0);
            let raised = self.b.compare(CompareOp::Ne, exception, word(0));
            let returned = self.b.branch(raised, true);
            self.go(exn, &[exception]);
            self.b.block = returned;
        }
        self.go(ret, &results);
    }

    pub fn enter_native(&mut self) {
        let native = self.shared.natives[self.plan.id].expect("the function is native");
        let results =
            self.native_result_places().registers(self.native_result_types(self.plan.id, native));
        self.b.func.convention = flat::Convention::Native(results);
        let args = self.b.parameters(&[], self.machine_types(self.plan.func.params()));
        self.go(Cont::ENTRY, &args);
    }

    pub fn leave_native(&mut self, to: Cont, args: &[Operand]) {
        let native = self.shared.natives[self.plan.id].expect("the function is native");
        let types = self.native_result_types(self.plan.id, native);
        let mut results: Operands = types.into_iter().map(|ty| Operand::Const(ty, 0)).collect();
        let first = usize::from(native.raises && to == Cont::RETURN);
        results[first..first + args.len()].copy_from_slice(args);
        let results = self.b.send(self.native_result_places(), results);
        self.b.exit(flat::Exit::Return(results));
    }
}

//! Calls and returns: pushing and popping frames, entering closures, and native calls.

use super::body::Body;
use super::builder::at;
use super::convention::{ON_RETURN, Places};
use super::layout::{Record, Rep};
use super::natives::Native;
use super::plan::Entry;
use super::stack::{WAYS, Way};
use super::statics::word;
use crate::ir::*;
use weft_abi::{WORD, trail};
use weft_flat::{self as flat, Alias, Block, Local, Operand, Operands, Ty};

impl Body<'_> {
    pub fn lower_call(&mut self, call: &Call, ret: Cont, exn: Cont) {
        if let (Callee::Func(callee), Some(native)) = (call.callee, self.shared.native(call)) {
            let args = self.operands(&call.args);
            return self.call_native(callee, native, args, ret, exn);
        }
        match self.plan.frame_at[self.point.0] {
            Some(frame) => return self.call_with_frame(call, frame),
            // Tail calls can form a loop that never allocates.
            None if self.shared.may_lead_back(self.plan.id, call) => self.poll(),
            None => {}
        }
        self.tail_call(call);
    }

    /// A call that comes back to the frame with this index.
    pub fn call_with_frame(&mut self, call: &Call, index: usize) {
        let frame = &self.plan.frames[index];
        if !self.plan.is_stacked {
            let (fields, live) = (
                self.frame_fields(index, Some(self.b.frame.into())),
                self.live_unless_room(frame.record.object_bytes()),
            );
            let descriptor = self.descriptor();
            let pushed = self.b.allocate(descriptor, &frame.record, fields, 0, &live);
            self.b.assign(self.b.frame, pushed);
            self.shared.reach.is_profiled.then(|| self.b.note_allocator());
            return self.tail_call(call);
        }
        let (ret, abnormal) = (self.plan.targets(frame.site).0, self.abnormal_block(index));
        let (code, args) = self.code_and_arguments(call);
        let results =
            self.shared.machine_types(self.shared.program.results_of(self.plan.func, call));
        let results = self.b.call_stacked(code, args, &results, abnormal);
        if frame.unchecked_results.is_none() {
            self.b.room = 0;
        }
        self.go(ret, &results);
    }

    fn frame_fields(&mut self, index: usize, parent: Option<Operand>) -> Vec<Option<Operand>> {
        let frame = &self.plan.frames[index];
        let mut fields = vec![parent];
        fields.resize(frame.record.fields.len() - frame.saved.len(), None);
        fields.extend(frame.saved.iter().map(|&var| Some(self.local(var).into())));
        fields
    }

    /// That of the frame which the current continuation pushes.
    fn descriptor(&self) -> Operand {
        self.links.descriptor(self.plan.id, self.plan.descriptor_at[self.point.0])
    }

    /// Where the current stacked call goes when it raises or unwinds.
    fn abnormal_block(&mut self, index: usize) -> Block {
        self.b.settled_alloc();
        let (from, block) = ((self.b.block, self.b.room), self.b.new_block(true));
        let known = self.abnormal.get(&index).copied();
        let (shared, descriptor) = known.unwrap_or_else(|| self.shared_abnormal_block(index));
        self.b.block = block;
        self.b.add_call_to_trail();
        descriptor.inspect(|&local| self.b.assign(local, self.descriptor()));
        self.b.exit(flat::Exit::Goto(shared));
        (self.b.block, self.b.room) = from;
        block
    }

    /// What follows for all the calls with this frame. Also adds the frame's resume points.
    fn shared_abnormal_block(&mut self, index: usize) -> (Block, Option<Local>) {
        let (frame, block) = (&self.plan.frames[index], self.b.new_block(true));
        let varying = (frame.sites > 1).then(|| self.b.local(Ty::I64));
        let (ret, exn) = self.plan.targets(frame.site);
        (self.b.block, self.b.room) = (block, 0);
        let unwinding = self.b.split_abnormal();
        let exception = self.b.stack.as_ref().expect("the function is stacked").carried.into();
        let status = self.b.offset(self.b.alloc.into(), trail::ENTRY_BYTES as i32);
        if exn.is_local() {
            self.b.settle_trail(status);
            self.b.reload_alloc();
            self.go(exn, &[exception]);
        } else {
            self.b.pass_raise_on(status, exception);
        }
        self.b.block = unwinding;
        let fields = self.frame_fields(index, None);
        self.b.unwind(varying.map_or(self.descriptor(), Operand::from), &frame.record, fields);
        for (way, cont) in
            [(Way::Return, ret), (Way::Raise, exn)].into_iter().filter(|way| way.1.is_local())
        {
            self.b.add_resume_point(WAYS * index as u64 + way as u64);
            if way == Way::Return && frame.unchecked_results.is_some() {
                self.b.room = weft_abi::ALLOCATION_SLACK;
            }
            let values =
                self.b.resumed_values(self.machine_types(&self.plan.func.conts[cont].params));
            self.pop_into(index, cont, &values);
        }
        if let Exit::Fork(fork) = &self.plan.func.conts[frame.site].exit {
            self.b.add_resume_point(WAYS * index as u64 + Way::Join as u64);
            let outcomes = self.b.resumed_values([Ty::I64; 2]);
            self.join(index, fork, &outcomes);
        }
        *self.abnormal.entry(index).or_insert((block, varying))
    }

    /// The closure goes last, so that a function without captures can ignore it.
    fn code_and_arguments(&mut self, call: &Call) -> (Operand, Operands) {
        let mut args = self.operands(&call.args);
        match call.callee {
            Callee::Func(callee) => {
                return (self.links.code(callee, Entry::Head(Cont::ENTRY)), args);
            }
            Callee::Closure => args.rotate_left(1),
            Callee::Capture => args.insert(0, self.b.frame.into()),
            Callee::Resume => _ = args.remove(0),
        }
        (self.b.code_of(args[args.len() - 1], ON_RETURN), args)
    }

    /// Calls with the current continuation.
    pub fn tail_call(&mut self, call: &Call) {
        let Some(closure) = call.closure() else {
            let args = self.operands(&call.args);
            return self.tail_call_known(
                call.known().expect("a call names a function or a closure"),
                args,
            );
        };
        let frame = if call.callee == Callee::Resume {
            self.operand(call.args[0])
        } else {
            self.b.frame.into()
        };
        let (code, args) = self.code_and_arguments(call);
        self.jump_to(
            code,
            self.shared.stacked.closures.contains(self.type_of(closure)),
            frame,
            args,
        );
    }

    fn tail_call_known(&mut self, callee: FuncId, args: Operands) {
        if let Some(native) = self.shared.natives[callee] {
            return self.call_native(callee, native, args, Cont::RETURN, Cont::RAISE);
        }
        let code = self.links.code(callee, Entry::Head(Cont::ENTRY));
        self.jump_to(code, self.shared.stacked.funcs.contains(callee), self.b.frame.into(), args);
    }

    fn jump_to(&mut self, code: Operand, is_stacked: bool, frame: Operand, args: Operands) {
        if is_stacked && self.b.stack.is_none() {
            self.b.jump_to_stacked(code, frame, args)
        } else {
            self.b.jump(code, frame, args)
        }
    }

    pub fn enter_closure(&mut self, captures: usize) {
        let params = self.plan.func.params()[captures..].iter().map(|&param| self.rep(param));
        let mut args = self.enter(params.chain([Rep::POINTER]).collect());
        let closure = args.pop().expect("the closure comes last");
        let mut values = self
            .load_fields(closure, &self.shared.statics.closures[&(self.plan.id, captures)].record);
        values.extend(args);
        if self.plan.entries[0] == self.entry {
            self.go(Cont::ENTRY, &values)
        } else {
            self.tail_call_known(self.plan.id, values)
        }
    }

    pub fn load_fields(&mut self, object: Operand, record: &Record) -> Operands {
        let load = |&(rep, offset): &(Rep, i32)| {
            self.b.load(rep.ty, at(object, WORD as i32 + offset), Alias::Immutable)
        };
        record.fields.iter().map(load).collect()
    }

    /// Starts the code that a frame runs for a return or a raise.
    pub fn resume(&mut self, frame: usize, way: Way) {
        let (ret, exn) = self.plan.targets(self.plan.frames[frame].site);
        let cont = if way == Way::Raise { exn } else { ret };
        let values = self.b.enter_returned(self.machine_types(&self.plan.func.conts[cont].params));
        if way == Way::Raise {
            self.b.add_frame_to_trail();
        }
        self.pop_into(frame, cont, &values);
    }

    pub fn pop_into(&mut self, frame: usize, cont: Cont, values: &[Operand]) {
        self.restore(frame, self.plan.liveness.live_in(cont));
        if !self.plan.is_stacked {
            self.b.pop_frame();
        }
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
            if self.b.place != 0 {
                self.b.add_to_trail(self.b.current_place());
            }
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
        let args = self.b.parameters(
            &[],
            self.b.parameter_places(0),
            self.machine_types(self.plan.func.params()),
        );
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

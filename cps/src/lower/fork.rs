//! Forks.
//!
//! A fork is a call of the left branch with a frame that also holds the right one's arguments, so one
//! that is never offered costs no more than that. The runtime offers it by swapping its descriptor for
//! one whose code first tries to take the fork back. If a thief has it, each branch boxes its outcome
//! and *arrives*; the second to arrive goes on.

use super::body::Body;
use super::builder::{Builder, at};
use super::convention::{ON_RAISE, ON_RETURN};
use super::heap::root_slot;
use super::layout::{Record, Rep};
use super::plan::{Entry, Plan};
use super::stack::Way;
use super::statics::{describe, word};
use super::{Common, Links};
use crate::ir::*;
use std::mem::offset_of;
use weft_abi::entry::{FROM_RIGHT, RAISED};
use weft_abi::{Descriptor, Header, WORD, entry};
use weft_flat::{self as flat, Alias, Data, Operand, Ty};

// A fork has three descriptors in a row: its frame's, the offered one, and that of the thief's frame.
const OFFERED: usize = size_of::<Descriptor>();
const THIEF: usize = 2 * size_of::<Descriptor>();
/// After them comes the address of its `Stub::Joined`.
const ON_JOINED: usize = 3 * size_of::<Descriptor>();
pub const DESCRIPTOR_BYTES: usize = ON_JOINED + WORD;

/// The code that each fork needs for when it is offered.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Stub {
    LeftReturned,
    Stolen,
    RightReturned,
    /// Takes both outcomes.
    Joined,
}

impl Stub {
    pub const ALL: [Stub; 4] =
        [Stub::LeftReturned, Stub::Stolen, Stub::RightReturned, Stub::Joined];
}

/// Fills in what follows the descriptor at `at` of the fork frame `index`, and gives the offered one's offset.
pub fn describe_offered(
    data: &mut Data,
    at: usize,
    links: &Links,
    plan: &Plan,
    index: usize,
    place: (usize, Operand),
) -> usize {
    let stub = |stub| links.code(plan.id, Entry::Fork(index, stub));
    let offered = [
        place,
        (ON_RETURN, stub(Stub::LeftReturned)),
        (ON_RAISE, Common::LeftRaised.code()),
        (offset_of!(Descriptor, on_steal), stub(Stub::Stolen)),
        (
            ON_JOINED - OFFERED,
            if plan.is_stacked { Common::Resume(Way::Join).code() } else { stub(Stub::Joined) },
        ),
    ];
    describe(
        data,
        at + OFFERED,
        &plan.frames[index].record,
        &[&offered[..], &links.resume_fields(plan, index)].concat(),
    );
    let thief = [(ON_RETURN, stub(Stub::RightReturned)), (ON_RAISE, Common::RightRaised.code())];
    describe(data, at + THIEF, &Record::of([Rep::POINTER]), &thief);
    at + OFFERED
}

impl Body<'_> {
    pub fn lower_fork(&mut self, fork: &Fork) {
        self.call_with_frame(
            &fork.left,
            self.plan.frame_at[self.point.0].expect("a fork has a frame"),
        );
    }

    fn outcome(&self, call: &Call) -> Record {
        self.shared
            .layouts
            .record(self.shared.program.results_of(self.plan.func, call).iter().copied())
    }

    /// Goes on from the current frame, that of a stolen fork, with the outcomes of both branches.
    pub fn join(&mut self, index: usize, fork: &Fork, outcomes: &[Operand]) {
        let mut values = self.load_fields(outcomes[0], &self.outcome(&fork.left));
        values.extend(self.load_fields(outcomes[1], &self.outcome(&fork.right)));
        self.pop_into(index, fork.joined, &values);
    }

    pub fn enter_fork_stub(&mut self, index: usize, stub: Stub) {
        let frame = &self.plan.frames[index];
        let Exit::Fork(fork) = &self.plan.func.conts[frame.site].exit else {
            panic!("not a fork frame")
        };
        self.b.func.effort = flat::Effort::Straight;
        match stub {
            Stub::LeftReturned => self.b.left_ended(&self.outcome(&fork.left), ON_RETURN, 0),
            Stub::RightReturned => self.b.right_ended(&self.outcome(&fork.right), FROM_RIGHT),
            Stub::Stolen => {
                self.b.enter([]);
                let mut args: Vec<Var> =
                    fork.right.args.iter().filter_map(|arg| arg.var()).collect();
                args.sort_unstable();
                args.dedup();
                self.restore(index, &args);
                let (descriptor, live) = (
                    self.links
                        .descriptor(self.plan.id, self.plan.descriptor_at[frame.site] + THIEF),
                    self.live_locals(&args),
                );
                let pushed = self.b.allocate(
                    descriptor,
                    &Record::of([Rep::POINTER]),
                    [Some(self.b.frame.into())],
                    0,
                    &live,
                );
                self.b.assign(self.b.frame, pushed);
                self.tail_call(&fork.right);
            }
            Stub::Joined => {
                let outcomes = self.b.enter_returned([Ty::I64; 2]);
                self.join(index, fork, &outcomes);
            }
        }
    }
}

impl Builder<'_> {
    pub fn left_raised(&mut self) {
        self.left_ended(&Record::of([Rep::POINTER]), ON_RAISE, RAISED);
    }

    pub fn right_raised(&mut self) {
        self.right_ended(&Record::of([Rep::POINTER]), FROM_RIGHT | RAISED);
    }

    fn left_ended(&mut self, outcome: &Record, way: usize, tag: u16) {
        let values = self.enter_returned(outcome.fields.iter().map(|field| field.0.ty));
        let args = [self.frame.into(), word((way == ON_RAISE).into())];
        let answer = self.call_runtime(entry::RECLAIM, &args, &[Ty::I64])[0];
        let reclaimed = self.compare(CompareOp::Ne, answer, word(0));
        let stolen = self.branch(reclaimed, false);
        self.leave_as_unoffered(way, &values);
        self.block = stolen;
        self.box_and_arrive(outcome, tag, &values);
    }

    fn right_ended(&mut self, outcome: &Record, tag: u16) {
        let values = self.enter_returned(outcome.fields.iter().map(|field| field.0.ty));
        self.pop_frame();
        self.box_and_arrive(outcome, tag, &values);
    }

    /// Runs the code that the current frame had before it was offered.
    fn leave_as_unoffered(&mut self, way: usize, values: &[Operand]) {
        let offered = self.load_word(self.frame, 0);
        let code = self.load(Ty::I64, at(offered, way as i32 - OFFERED as i32), Alias::Immutable);
        self.jump_with(code, self.frame.into(), self.result_places(), values.iter().copied());
    }

    fn box_and_arrive(&mut self, outcome: &Record, tag: u16, values: &[Operand]) {
        if tag & RAISED == 0 {
            return self.box_exactly(outcome, tag, values);
        }
        // The branch that arrives second raises, perhaps on another worker.
        let live = [(values[0].local().expect("a parameter is a local"), Rep::POINTER)];
        let trail = self.collecting(&live, |b| b.call_runtime(entry::SAVE_TRAIL, &[], &[Ty::I64]));
        self.box_exactly(&Record::of([Rep::POINTER; 2]), tag, &[values[0], trail[0]]);
    }

    fn box_exactly(&mut self, outcome: &Record, tag: u16, values: &[Operand]) {
        let live: Vec<_> = values
            .iter()
            .zip(&outcome.fields)
            .filter_map(|(value, field)| Some((value.local()?, field.0)))
            .collect();
        let boxed = self.allocate(
            word(outcome.header(tag).0),
            outcome,
            values.iter().copied().map(Some),
            0,
            &live,
        );
        self.jump(Common::Arrive.code(), self.frame.into(), [boxed]);
    }

    pub fn arrive(&mut self) {
        let ours = self.enter([Ty::I64])[0];
        let live = [(ours.local().expect("a parameter is a local"), Rep::POINTER)];
        let answer = self.collecting(&live, |b| b.call_runtime(entry::JOIN, &[], &[Ty::I64]))[0];
        let is_first = self.compare(CompareOp::Eq, answer, word(0));
        let second = self.branch(is_first, false);
        self.exit(flat::Exit::Return(flat::Operands::new()));

        self.block = second;
        let theirs = self.load(Ty::I64, root_slot(2), Alias::Worker);
        let test = self.outcome_has(ours, FROM_RIGHT);
        let [left, right] = [[theirs, ours], [ours, theirs]].map(|args| {
            let to = self.local(Ty::I64);
            self.push(flat::Inst::Select { to, test, args });
            Operand::from(to)
        });
        for outcome in [left, right] {
            let raised = self.outcome_has(outcome, RAISED);
            let returned = self.branch(raised, false);
            let [exception, trail] = [WORD, 2 * WORD].map(|offset| self.load_word(outcome, offset));
            self.call_runtime(entry::RESTORE_TRAIL, &[trail], &[]);
            self.leave_as_unoffered(ON_RAISE, &[exception]);
            self.block = returned;
        }
        self.leave(ON_JOINED - OFFERED, [left, right]);
    }

    fn outcome_has(&mut self, outcome: Operand, bit: u16) -> Operand {
        let tag = self.load(Ty::I16, at(outcome, Header::TAG_OFFSET as i32), Alias::Immutable);
        let masked = self.binary(BinaryOp::And, tag, Operand::Const(Ty::I16, bit.into()));
        self.compare(CompareOp::Ne, masked, Operand::Const(Ty::I16, 0))
    }
}

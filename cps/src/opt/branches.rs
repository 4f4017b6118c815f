//! Starts a fork's left branch in line, as far as it makes no call and runs no loop.
//!
//! A branch that ends within that stretch, as a base case does, then costs no call at all, and one that
//! only passes on to another function forks that one directly. No thief could have taken the right branch
//! meanwhile anyway, since such code does not poll.

use super::context::Facts;
use super::inline::splice::splice_for;
use super::shrink;
use crate::analysis::{Cfg, Reach};
use crate::ir::*;

/// How many statements and exits are copied for one fork at a time.
const BUDGET: usize = 14;
const MAX_CONTS: usize = 300;
/// Once for the closure around the call, and once for the base case of the function that it calls.
const ROUNDS: usize = 2;

pub fn run(program: &mut Program) {
    let reach = Reach::of(program);
    if !reach.forks {
        return;
    }
    let facts = Facts::of(program, &reach);
    for &id in &reach.funcs {
        for _ in 0..ROUNDS {
            let start_of = |(site, data): (Cont, &ContData)| {
                let Exit::Fork(fork) = &data.exit else { return None };
                Some((site, start(&program.funcs[fork.left.known()?], program)?))
            };
            let starts: Vec<(Cont, Func)> =
                program.funcs[id].conts.iter().filter_map(start_of).collect();
            if starts.is_empty() {
                break;
            }
            let (func, mut cx) = program.focus(id, &facts);
            starts.iter().for_each(|(site, start)| run_in_line(func, *site, start));
            shrink::run(func, &mut cx);
        }
    }
}

/// The pure beginning of `func`, with `Unreachable` wherever it would go on; `None` if every path does.
fn start(func: &Func, program: &Program) -> Option<Func> {
    // Copying a large function for each fork would not be linear.
    if func.conts.len() > MAX_CONTS {
        return None;
    }
    let cfg = Cfg::of(func);
    let mut start = Func {
        conts: func
            .conts
            .values()
            .map(|data| ContData { params: data.params.clone(), ..ContData::default() })
            .collect(),
        ..func.clone()
    };
    let (mut spent, mut gains) = (0, false);
    let mut pending = std::collections::VecDeque::from([Cont::ENTRY]);
    while let Some(cont) = pending.pop_front() {
        let data = &func.conts[cont];
        let is_simple = data.exit.calls().next().is_none()
            || data.exit.is_tail_call() && data.exit.calls().all(|call| call.known().is_some());
        let is_pure = data.work().all(|stmt| stmt.effect(&program.imports) == Effect::None);
        let is_new = matches!(start.conts[cont].exit, Exit::Unreachable)
            && !matches!(data.exit, Exit::Unreachable);
        if is_new
            && is_simple
            && is_pure
            && !cfg.is_loop_header(cont)
            && spent + data.work().count() < BUDGET
        {
            spent += data.work().count() + 1;
            gains |= data.exit.successors().any(|next| next == Cont::RETURN);
            pending.extend(data.exit.successors().filter(|next| next.is_local()));
            start.conts[cont] = data.clone();
        }
    }
    gains.then_some(start)
}

fn run_in_line(func: &mut Func, site: Cont, start: &Func) {
    let Exit::Fork(fork) = func.conts[site].exit.clone() else { panic!("{site} does not fork") };
    // Where the beginning does not suffice the branch starts afresh, which is sound because that is pure.
    let afresh = func.conts.push(ContData {
        exit: Exit::Fork(fork.clone()),
        pos: func.conts[site].pos,
        ..ContData::default()
    });
    let pos = func.conts[site].pos;
    let entry = splice_for(func, pos, start, fork.unstolen, fork.exn);
    func.conts[site].exit = Exit::Jump { to: entry, args: fork.left.args.clone() };
    for data in func.conts.values_mut().skip(entry.as_u32() as usize) {
        if matches!(data.exit, Exit::Call { .. }) {
            data.pos = pos;
        }
        data.exit = match std::mem::take(&mut data.exit) {
            Exit::Unreachable => Exit::Jump { to: afresh, args: Values::new() },
            Exit::Call { call, .. } => Exit::Fork(Box::new(Fork { left: call, ..*fork.clone() })),
            exit => exit,
        };
    }
}

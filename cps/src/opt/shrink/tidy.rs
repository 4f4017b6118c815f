//! Drops what nothing needs, joins straight-line continuations, and renumbers what is left.

use crate::ir::*;
use crate::opt::edit::retain_indexed;
use cranelift_entity::{EntityRef, PrimaryMap};

pub fn tidy(func: &mut Func, imports: &PrimaryMap<ImportId, Import>) {
    let order = func.reverse_postorder();
    let uses = remove_dead(func, &order, imports);
    let order = if skip_empty(func, &order, &uses) { func.reverse_postorder() } else { order };
    renumber(func, &order);
}

#[derive(Clone, Copy)]
enum Source {
    /// A parameter of a continuation that only jumps reach.
    Param(Cont, u32),
    Stmt(Cont, u32),
    Other,
}

/// Removes unused statements and parameters, cycles of them included, and counts the uses left.
fn remove_dead(
    func: &mut Func,
    order: &[Cont],
    imports: &PrimaryMap<ImportId, Import>,
) -> Vec<u32> {
    let mut fixed = vec![false; func.conts.len()];
    fixed[..=Cont::ENTRY.index()].fill(true);
    // The jumps to each continuation, as linked lists.
    let (mut first_jump, mut next_jump) =
        (vec![None; func.conts.len()], vec![None; func.conts.len()]);
    for &cont in order {
        match &func.conts[cont].exit {
            Exit::Jump { to, .. } => next_jump[cont.index()] = first_jump[to.index()].replace(cont),
            exit => exit.successors().for_each(|next| fixed[next.index()] = true),
        }
    }
    let mut sources = vec![Source::Other; func.vars.len()];
    let mut pending = Vec::new();
    for &cont in order {
        let data = &func.conts[cont];
        for (index, param) in data.params.iter().enumerate().filter(|_| !fixed[cont.index()]) {
            sources[param.index()] = Source::Param(cont, index as u32);
        }
        for (index, stmt) in data.stmts.iter().enumerate() {
            match stmt.var {
                Some(var) if stmt.effect(imports) < Effect::Writes => {
                    sources[var.index()] = Source::Stmt(cont, index as u32)
                }
                _ => pending.extend_from_slice(&stmt.args),
            }
        }
        if !matches!(data.exit, Exit::Jump { to, .. } if !fixed[to.index()]) {
            pending.extend(data.exit.values());
        }
    }
    let mut uses = vec![0; func.vars.len()];
    while let Some(value) = pending.pop() {
        let Some(var) = value.var() else { continue };
        uses[var.index()] += 1;
        match sources[var.index()] {
            _ if uses[var.index()] > 1 => {}
            Source::Stmt(cont, index) => {
                pending.extend_from_slice(&func.conts[cont].stmts[index as usize].args)
            }
            Source::Param(cont, index) => {
                for jump in
                    std::iter::successors(first_jump[cont.index()], |jump| next_jump[jump.index()])
                {
                    pending.push(func.jump_args(jump)[index as usize]);
                }
            }
            Source::Other => {}
        }
    }
    let is_dead =
        |var: Var| uses[var.index()] == 0 && !matches!(sources[var.index()], Source::Other);
    for &cont in order {
        func.conts[cont].stmts.retain(|stmt| !stmt.var.is_some_and(is_dead));
        if func.conts[cont].params.iter().copied().any(is_dead) {
            let params = func.conts[cont].params.clone();
            for jump in
                std::iter::successors(first_jump[cont.index()], |jump| next_jump[jump.index()])
            {
                retain_indexed(func.jump_args(jump), |index| !is_dead(params[index]));
            }
            func.conts[cont].params.retain(|param| !is_dead(*param));
        }
    }
    uses
}

/// Sends edges past continuations that only jump on, and says whether it moved any.
fn skip_empty(func: &mut Func, order: &[Cont], uses: &[u32]) -> bool {
    let mut changed = false;
    let mut skippable = vec![false; func.conts.len()];
    // Successors come first, so a chain collapses in one sweep, and a cycle keeps one member.
    for &cont in order.iter().rev() {
        let mut exit = std::mem::take(&mut func.conts[cont].exit);
        let onward = |next: Cont| match &func.conts[next].exit {
            Exit::Jump { to, args } if skippable[next.index()] => {
                Some((&func.conts[next].params, *to, args))
            }
            _ => None,
        };
        let is_switch = matches!(exit, Exit::Switch { .. });
        if let Exit::Jump { to, args } = &mut exit {
            if let Some((params, next, passed)) = onward(*to) {
                let argument = |value: &Value| {
                    params
                        .iter()
                        .position(|&param| Some(param) == value.var())
                        .map_or(*value, |at| args[at])
                };
                (*to, *args, changed) = (next, passed.iter().map(argument).collect(), true);
            }
        } else {
            // Only a return may go straight to the caller's return continuation, and only a raise to its handler.
            let callers_own = match exit {
                Exit::Call { ret, exn, .. } if ret != exn => [Some(ret), Some(exn)],
                Exit::Fork(ref fork) => {
                    [None, Some(fork.exn).filter(|&exn| exn != fork.unstolen && exn != fork.joined)]
                }
                _ => [None; 2],
            };
            exit.retarget(|next| match onward(next) {
                Some((params, to, args))
                    if args.iter().copied().eq(params.iter().map(|&param| param.into()))
                        && (to.is_local() || callers_own[to.index()] == Some(next)) =>
                {
                    changed = true;
                    to
                }
                _ => next,
            });
        }
        changed |= is_switch && prune_switch(func, cont, &mut exit);
        let data = &mut func.conts[cont];
        data.exit = exit;
        let used_only_here = |&param: &Var| {
            data.exit.values().filter(|value| value.var() == Some(param)).count()
                == uses[param.index()] as usize
        };
        let jumps_on = matches!(data.exit, Exit::Jump { to, .. } if to != cont);
        skippable[cont.index()] = jumps_on
            && data.stmts.is_empty()
            && data.params.len() <= 16
            && data.params.iter().all(used_only_here);
    }
    changed
}

/// Drops the arms that cannot be taken, and turns a switch with one target into a jump.
fn prune_switch(func: &Func, cont: Cont, exit: &mut Exit) -> bool {
    let Exit::Switch { cases, default, .. } = exit else { return false };
    let is_impossible = |next: Cont| {
        next != cont
            && func.conts[next].stmts.is_empty()
            && matches!(func.conts[next].exit, Exit::Unreachable)
    };
    let before = cases.len();
    let dropped_default = default.take_if(|next| is_impossible(*next)).is_some();
    cases.retain(|case| !is_impossible(case.1));
    let changed = dropped_default || cases.len() != before;
    let first = exit.successors().next();
    if exit.successors().all(|next| Some(next) == first) {
        *exit = first.map_or(Exit::Unreachable, |to| Exit::Jump { to, args: Values::new() });
        return true;
    }
    changed
}

/// Rebuilds the tables densely, merging each continuation that one jump reaches into its predecessor.
fn renumber(func: &mut Func, order: &[Cont]) {
    let (mut mentions, mut jumped_to) =
        (vec![0u32; func.conts.len()], vec![false; func.conts.len()]);
    for &cont in order {
        func.conts[cont].exit.successors().for_each(|next| mentions[next.index()] += 1);
        if let Exit::Jump { to, .. } = func.conts[cont].exit {
            jumped_to[to.index()] = to.is_local();
        }
    }
    let is_merged = |cont: Cont| mentions[cont.index()] == 1 && jumped_to[cont.index()];
    let kept = || order.iter().copied().filter(|&cont| !is_merged(cont));
    let mut conts = vec![Cont::RAISE; func.conts.len()];
    conts[Cont::RETURN.index()] = Cont::RETURN;
    kept()
        .zip(Cont::ENTRY.index()..)
        .for_each(|(cont, index)| conts[cont.index()] = Cont::new(index));

    let (mut old_conts, old_vars) =
        (std::mem::take(&mut func.conts), std::mem::take(&mut func.vars));
    func.conts.reserve(order.len() + 2);
    func.vars.reserve(old_vars.len().min(4 * order.len()));
    let mut names = vec![Value::UNIT; old_vars.len()];
    let rename = |names: &[Value], value: &mut Value| {
        *value = value.var().map_or(*value, |var| names[var.index()])
    };
    let mut define = |names: &mut [Value], var: &mut Var| {
        let fresh = func.vars.push(old_vars[*var]);
        names[std::mem::replace(var, fresh).index()] = fresh.into();
    };
    func.conts.push(ContData::default());
    func.conts.push(ContData::default());
    for cont in kept() {
        let mut data = std::mem::take(&mut old_conts[cont]);
        data.params.iter_mut().for_each(|param| define(&mut names, param));
        let (mut renamed, mut longest) = (0, data.stmts.len());
        loop {
            for stmt in &mut data.stmts[renamed..] {
                stmt.args.iter_mut().for_each(|arg| rename(&names, arg));
                stmt.var.iter_mut().for_each(|var| define(&mut names, var));
            }
            renamed = data.stmts.len();
            data.exit.values_mut().for_each(|value| rename(&names, value));
            let Exit::Jump { to, args } = &data.exit else { break };
            if !is_merged(*to) {
                break;
            }
            let mut next = std::mem::take(&mut old_conts[*to]);
            next.params.iter().zip(args).for_each(|(param, &arg)| names[param.index()] = arg);
            // A call keeps its own position, for backtraces. Otherwise the longest part gives it, for profiles.
            let leads = next.stmts.len() >= longest && next.pos.is_known() || !data.pos.is_known();
            if leads || next.exit.calls().next().is_some() {
                (data.pos, longest) = (next.pos, next.stmts.len());
            }
            data.stmts.append(&mut next.stmts);
            data.exit = next.exit;
        }
        data.exit.retarget(|next| conts[next.index()]);
        func.conts.push(data);
    }
}

//! Makes a counted loop poll once per strip rather than once per round.
//!
//! A loop that neither calls nor allocates, and counts by a constant toward a fixed bound, becomes an inner
//! loop that stops at most `STRIP` short of that bound and an outer one that polls. The inner loop is then
//! free to be vectorised. Only a program that forks polls at all.

use super::context::Context;
use super::edit::{Definitions, values};
use crate::analysis::{Cfg, Loops};
use crate::eval::{sign_extend, truncate};
use crate::ir::*;
use cranelift_entity::EntitySet;

const STRIP: u64 = 4096;

struct Counted {
    header: Cont,
    /// Which parameter counts, and whether upward.
    counter: usize,
    rises: bool,
    /// Which argument of the header's test is the bound.
    bound: usize,
    /// The outcome of the test that leaves the loop.
    leaves_when: bool,
}

pub fn run(func: &mut Func, cx: &mut Context) {
    if !cx.facts.forks {
        return;
    }
    let cfg = Cfg::of(func);
    let (loops, definitions) = (Loops::of(&cfg), Definitions::of(func));
    let mut unsuitable = EntitySet::new();
    for &cont in &cfg.order {
        let data = &func.conts[cont];
        let allocates = |stmt: &Stmt| {
            stmt.effect(cx.imports) == Effect::Builds
                || matches!(stmt.op, Op::Prim(Prim::RefNew | Prim::SeqNew | Prim::Unpolled))
        };
        let is_busy = data.exit.calls().next().is_some() || data.stmts.iter().any(allocates);
        unsuitable.extend(loops.around(cont).skip(usize::from(!is_busy)).take(2));
    }
    let headers = loops.headers.iter().copied().filter(|&header| !unsuitable.contains(header));
    let counted: Vec<Counted> = headers
        .filter_map(|header| recognise(func, cx, &cfg, &loops, &definitions, header))
        .collect();
    counted.iter().for_each(|counted| split(func, cx, &cfg, counted));
}

fn recognise(
    func: &Func,
    cx: &Context,
    cfg: &Cfg,
    loops: &Loops,
    definitions: &Definitions,
    header: Cont,
) -> Option<Counted> {
    let data = &func.conts[header];
    let ((on, yes, no), test) = (data.exit.as_branch()?, data.stmts.last()?);
    let is_outside = |value: &Value| {
        value.var().is_none_or(|var| !loops.contains(header, definitions.cont(var)))
    };
    // What the header computes besides must not change, since it moves to the outer loop.
    let is_invariant = |value: &Value| {
        is_outside(value) || value.var().is_some_and(|var| !data.params.contains(&var))
    };
    let others_move = data.stmts[..data.stmts.len() - 1]
        .iter()
        .all(|stmt| stmt.effect(cx.imports) == Effect::None && stmt.args.iter().all(is_invariant));
    let is_test = test.var == on.var() && matches!(test.op, Op::Prim(Prim::Compare(_)));
    if !is_test || !others_move || loops.contains(header, yes) == loops.contains(header, no) {
        return None;
    }
    let bound = test.args.iter().position(is_invariant)?;
    let counter =
        data.params.iter().position(|&param| Some(param) == test.args[1 - bound].var())?;
    let TypeKind::Int(width @ (32 | 64)) = cx.types[func.vars[data.params[counter]]] else {
        return None;
    };
    let step = |pred: Cont| {
        let Exit::Jump { args, .. } = &func.conts[pred].exit else { return None };
        let next = definitions
            .stmt(func, args[counter])
            .filter(|next| next.args.first() == Some(&data.params[counter].into()))?;
        let amount = sign_extend(cx.consts.bits_of(*next.args.get(1)?)?, width);
        match next.op {
            Op::Prim(Prim::Binary(BinaryOp::Add)) => Some(amount),
            Op::Prim(Prim::Binary(BinaryOp::Sub)) => amount.checked_neg(),
            _ => None,
        }
    };
    let mut steps = cfg.preds[header]
        .iter()
        .filter(|&&pred| cfg.rank(pred) >= cfg.rank(header))
        .map(|&pred| step(pred).filter(|_| cfg.dominates(header, pred)));
    let step = steps.next()?.filter(|&first| steps.all(|step| step == Some(first)))?;
    let leaves_when = loops.contains(header, no);
    let stops_at_bound = match test.op {
        Op::Prim(Prim::Compare(op @ (CompareOp::Eq | CompareOp::Ne))) => {
            step.unsigned_abs() == 1 && leaves_when == (op == CompareOp::Eq)
        }
        // It goes on while the counter is on the near side of the bound.
        _ => step != 0 && (step > 0) == ((bound == 1) != leaves_when),
    };
    stops_at_bound.then_some(Counted { header, counter, rises: step > 0, bound, leaves_when })
}

fn split(func: &mut Func, cx: &mut Context, cfg: &Cfg, counted: &Counted) {
    let Counted { header, counter, rises, bound, leaves_when } = *counted;
    let branch = |test, stay, leave| {
        if leaves_when { Exit::branch(test, leave, stay) } else { Exit::branch(test, stay, leave) }
    };
    let (_, yes, no) = func.conts[header].exit.as_branch().expect("the header tests");
    let (body, leave) = if leaves_when { (no, yes) } else { (yes, no) };
    let outer = func.add_preheader(cfg, header);
    let mut test = func.conts[header].stmts.pop().expect("the header tests");
    func.conts[outer].stmts = std::mem::take(&mut func.conts[header].stmts);

    let (start, end) = (Value::from(func.conts[outer].params[counter]), test.args[bound]);
    let ty = cx.consts.type_of(func, start);
    let TypeKind::Int(width) = cx.types[ty] else { unreachable!("the counter is an integer") };
    let (strip, stride) = (
        cx.consts.bits(ty, STRIP),
        cx.consts.bits(ty, truncate(if rises { STRIP } else { STRIP.wrapping_neg() }, width)),
    );
    let mut bind = |ty, prim, args: &[Value]| func.bind(outer, ty, Op::Prim(prim), args.into());
    let Op::Prim(compare) = test.op else { unreachable!("the test is a comparison") };
    let is_done = bind(Type::BOOL, compare, &if bound == 0 { [end, start] } else { [start, end] });
    let distance =
        bind(ty, Prim::Binary(BinaryOp::Sub), &if rises { [end, start] } else { [start, end] });
    let is_far = bind(Type::BOOL, Prim::Compare(CompareOp::ULt), &[strip, distance]);
    let near = bind(ty, Prim::Binary(BinaryOp::Add), &[start, stride]);
    let stop = bind(ty, Prim::Choose, &[is_far, near, end]);
    let stop = bind(
        ty,
        Prim::Choose,
        &if leaves_when { [is_done, end, stop] } else { [is_done, stop, end] },
    );

    // After a strip the real test decides. Where the inner one is read later, the two agree.
    let (after_strip, next_strip, stay) = (func.add_cont([]), func.add_cont([]), func.add_cont([]));
    let real_test = func.bind(after_strip, Type::BOOL, test.op, test.args.clone());
    func.conts[after_strip].exit = branch(real_test, next_strip, leave);
    func.conts[next_strip].exit =
        Exit::Jump { to: outer, args: values(&func.conts[header].params) };
    func.conts[stay].exit = Exit::Jump { to: body, args: Values::new() };
    test.args[bound] = stop;
    func.perform(header, Op::Prim(Prim::Unpolled), Values::new());
    func.conts[header].exit =
        branch(test.var.expect("a test has a result").into(), stay, after_strip);
    func.conts[header].stmts.push(test);
}

//! Passes the parts of an object to a join instead of the object.
//!
//! Given `jump k(SOME a)` and `jump k(SOME b)`, `k` takes the field and builds the `SOME` itself, where it
//! usually turns out to be unused. An edge that has only seen the constructor in a switch reads the
//! fields, provided that `k` never needs the whole.

use crate::analysis::Cfg;
use crate::ir::*;
use crate::opt::context::Context;
use crate::opt::edit::{Built, Definitions, values, whole_uses};
use cranelift_entity::SecondaryMap;

const MAX_PARTS: usize = 12;

struct Split {
    join: Cont,
    index: usize,
    op: Op,
    types: TypeList,
    /// For each distinct predecessor, the parts that it has at hand.
    parts: Vec<Option<Values>>,
}

pub fn run(func: &mut Func, cfg: &Cfg, cx: &Context) -> bool {
    let is_boxed = |&param: &Var| {
        let ty = func.vars[param];
        matches!(cx.types[ty], TypeKind::Tuple(_) | TypeKind::Data(_) | TypeKind::Func { .. })
            && ty != Type::BOOL
            && !cx.facts.pinned.contains(ty)
    };
    let joins = cfg.order.iter().copied().filter(|&cont| cfg.preds[cont].len() > 1);
    let params: Vec<(Cont, usize)> = joins
        .flat_map(|join| {
            func.conts[join]
                .params
                .iter()
                .enumerate()
                .filter(|param| is_boxed(param.1))
                .map(move |(index, _)| (join, index))
        })
        .collect();
    if params.is_empty() {
        return false;
    }
    let (definitions, whole_uses) = (Definitions::of(func), whole_uses(func));
    let plan = |&(join, index)| plan(func, cfg, cx, &definitions, &whole_uses, join, index);
    let splits: Vec<Split> = params.iter().filter_map(plan).collect();
    let mut edges = rustc_hash::FxHashMap::default();
    // Later parameters first, so that the indices of earlier ones hold.
    for split in splits.iter().rev() {
        for (pred, parts) in cfg.distinct_preds(split.join).zip(&split.parts) {
            let edge = *edges
                .entry((pred, split.join))
                .or_insert_with(|| func.jumping_edge(pred, split.join));
            let whole = func.jump_args(edge).remove(split.index);
            let parts = parts
                .clone()
                .unwrap_or_else(|| func.take_apart(edge, split.op, &split.types, whole));
            func.jump_args(edge).extend(parts);
        }
        let params: Vars = split.types.iter().map(|&ty| func.vars.push(ty)).collect();
        let data = &mut func.conts[split.join];
        let whole = data.params.remove(split.index);
        data.stmts.insert(0, Stmt { var: Some(whole), op: split.op, args: values(&params) });
        data.params.extend(params);
    }
    !splits.is_empty()
}

fn plan(
    func: &Func,
    cfg: &Cfg,
    cx: &Context,
    definitions: &Definitions,
    whole_uses: &SecondaryMap<Var, u32>,
    join: Cont,
    index: usize,
) -> Option<Split> {
    let param = func.conts[join].params[index];
    let passed = |pred: Cont| {
        if let Exit::Jump { args, .. } = &func.conts[pred].exit { Some(args[index]) } else { None }
    };
    let built = |pred: Cont| definitions.built(func, cx.consts, passed(pred)?);
    let is_fresh = |pred: Cont| {
        passed(pred).and_then(Value::var).is_some_and(|var| whole_uses[var] == 1)
            && built(pred).is_some()
    };
    let Built { op, parts } = built(cfg.distinct_preds(join).find(|&pred| is_fresh(pred))?)?;
    let types_of = |parts: &Values| {
        parts.iter().map(|&part| cx.consts.type_of(func, part)).collect::<TypeList>()
    };
    // Building it at the join must not cost an allocation that some path was spared.
    let needs_whole = whole_uses[param] > 0;
    if parts.len() > MAX_PARTS
        || needs_whole && (cfg.is_loop_header(join) || !cfg.distinct_preds(join).all(is_fresh))
    {
        return None;
    }
    let has_shape = |pred: Cont| match op {
        Op::Tuple => true,
        Op::Construct(con) => {
            let seen = match cfg.preds[pred][..] {
                [test] => {
                    matches!(&func.conts[test].exit, Exit::Switch { on, cases, .. } if Some(*on) == passed(pred) && cases.contains(&(Case::Con(con), pred)))
                }
                _ => false,
            };
            seen || passed(pred) == Some(param.into())
                || cx.types.cons_of(func.vars[param]).len() == 1
        }
        _ => false,
    };
    let is_undefined = |pred: Cont| {
        passed(pred)
            .and_then(Value::constant)
            .is_some_and(|constant| cx.consts[constant] == ConstKind::Undefined)
    };
    let at_hand = |pred: Cont| match built(pred) {
        Some(other) => {
            (other.op == op && other.parts.len() == parts.len()).then_some(Some(other.parts))
        }
        None => (has_shape(pred) && !is_undefined(pred)).then_some(None),
    };
    Some(Split {
        join,
        index,
        op,
        types: types_of(&parts),
        parts: cfg.distinct_preds(join).map(at_hand).collect::<Option<_>>()?,
    })
}

//! Packs values into tuples when very many wait across calls for one place that uses them all.
//!
//! In `[f 1, f 2, ..., f 5000]` each call's frame would hold every earlier result, which takes quadratic time
//! and code. Values that are used in one stretch die together, so packing them keeps nothing alive for longer.
//! Runs last, since shrinking would undo it.

use super::edit::{Definitions, stretches, values};
use crate::analysis::{Cfg, Reach};
use crate::ir::*;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

/// Fewer values than this are left alone.
const MANY: usize = 64;
const PER_BUNDLE: usize = 16;

#[derive(Clone, Copy, Default, PartialEq)]
enum Used {
    #[default]
    Never,
    /// Only in the stretch that starts here.
    In(Cont),
    Widely,
}

pub fn run(program: &mut Program) {
    for id in Reach::of(program).funcs {
        let func = &mut program.funcs[id];
        if func.conts.values().filter(|data| data.exit.calls().next().is_some()).count() >= MANY {
            bundle_all(func, &mut program.types);
        }
    }
}

fn bundle_all(func: &mut Func, types: &mut Types) {
    let cfg = Cfg::of(func);
    let (stretch, definitions, mut used) =
        (stretches(func, &cfg), Definitions::of(func), SecondaryMap::<Var, Used>::new());
    for &cont in &cfg.order {
        for var in func.conts[cont].used().filter_map(Value::var) {
            let here = Used::In(stretch[cont]);
            used[var] =
                if used[var] == Used::Never || used[var] == here { here } else { Used::Widely };
        }
    }
    // In the order of their definitions, each of which dominates the next.
    let mut waiting = SecondaryMap::<Cont, Vec<Var>>::new();
    for var in cfg.order.iter().flat_map(|&cont| func.conts[cont].defined()) {
        if let Used::In(start) = used[var]
            && stretch[definitions.cont(var)] != start
        {
            waiting[start].push(var);
        }
    }
    let (mut renamed, mut packing, mut unpacking) = (FxHashMap::default(), Vec::new(), Vec::new());
    for (start, vars) in waiting.iter().filter(|(_, vars)| vars.len() >= MANY) {
        let (mut previous, mut reads) = (None, Vec::new());
        for chunk in vars.chunks(PER_BUNDLE) {
            let parts: Vars = chunk.iter().copied().chain(previous).collect();
            let ty =
                types.intern(TypeKind::Tuple(parts.iter().map(|&part| func.vars[part]).collect()));
            let bundle = func.vars.push(ty);
            packing.push((
                definitions.cont(chunk[chunk.len() - 1]),
                Stmt { var: Some(bundle), op: Op::Tuple, args: values(&parts) },
            ));
            for (index, &part) in (0..).zip(&parts) {
                let fresh = func.vars.push(func.vars[part]);
                renamed.insert(Value::from(part), Value::from(fresh));
                reads.push(Stmt {
                    var: Some(fresh),
                    op: Op::Select(index),
                    args: values(&[bundle]),
                });
            }
            previous = Some(bundle);
        }
        unpacking.push((start, reads));
    }
    for (start, reads) in unpacking {
        func.conts[start].stmts.splice(0..0, reads.into_iter().rev());
    }
    func.conts
        .values_mut()
        .flat_map(ContData::used_mut)
        .for_each(|value| *value = renamed.get(value).copied().unwrap_or(*value));
    packing.into_iter().for_each(|(cont, stmt)| func.conts[cont].stmts.push(stmt));
}

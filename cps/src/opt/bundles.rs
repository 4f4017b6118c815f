//! Packs values into tuples where very many wait across calls.
//!
//! In `[f 1, f 2, ..., f 5000]` each call's frame would hold every earlier result, which takes quadratic time
//! and code. Packed, and the tuples packed again, they take a few slots. A packed value lives as long as the others in
//! its tuple, so only a crowd is packed. Runs last, since shrinking would undo it.

use super::edit::{Definitions, values};
use crate::analysis::{Cfg, Reach};
use crate::ir::*;
use cranelift_entity::{EntitySet, SecondaryMap};

/// The fewest calls in a function, and the fewest waiting values, that make a crowd.
const MANY: usize = 64;
/// A value waits if it is live through this many continuations in a row.
const LONG: u32 = 32;
const PER_BUNDLE: usize = 16;

#[derive(Clone, Copy)]
struct Place {
    bundle: Var,
    index: u32,
    /// The continuation at whose end the bundle is made.
    made: Cont,
}

pub fn run(program: &mut Program) {
    for id in Reach::of(program).funcs {
        let func = &mut program.funcs[id];
        if func.conts.values().filter(|data| data.exit.calls().next().is_some()).count() >= MANY {
            let (cfg, mut packed) = (Cfg::of(func), EntitySet::new());
            while pack(func, &cfg, &mut program.types, &mut packed) {}
        }
    }
}

/// Says whether it packed anything.
fn pack(func: &mut Func, cfg: &Cfg, types: &mut Types, packed: &mut EntitySet<Var>) -> bool {
    let (wanted_at, crowd) = waiting_values(func, cfg);
    let (mut places, mut pending) =
        (SecondaryMap::<Var, Option<Place>>::new(), Vec::<(Var, Cont)>::new());
    for cont in cfg.preorder().into_iter().filter(|&cont| crowd[cont] >= MANY as i32) {
        let is_above = |above: Cont, below: Cont| above != below && cfg.dominates(above, below);
        pending.retain(|&(var, home)| {
            is_above(home, cont) && wanted_at[var].is_some_and(|user| is_above(cont, user))
        });
        let defined: Vec<Var> = func.conts[cont].defined().collect();
        for var in defined.into_iter().filter(|&var| wanted_at[var].is_some()) {
            pending.extend((!packed.contains(var)).then_some((var, cont)));
            if pending.len() == PER_BUNDLE {
                let parts: Vars = pending.drain(..).map(|(var, _)| var).collect();
                let ty = types
                    .intern(TypeKind::Tuple(parts.iter().map(|&part| func.vars[part]).collect()));
                let bundle =
                    func.bind(cont, ty, Op::Tuple, values(&parts)).var().expect("it is a variable");
                for (index, part) in (0..).zip(parts) {
                    places[part] = Some(Place { bundle, index, made: cont });
                    packed.insert(part);
                }
            }
        }
    }
    cfg.order.iter().for_each(|&cont| unpack(func, cfg, cont, &places));
    places.values().any(Option::is_some)
}

/// The deepest user of each value that waits, and how many wait at the end of each continuation. Both follow the
/// dominator tree, since true liveness is what would take quadratic time.
fn waiting_values(
    func: &Func,
    cfg: &Cfg,
) -> (SecondaryMap<Var, Option<Cont>>, SecondaryMap<Cont, i32>) {
    let (definitions, mut depth) = (Definitions::of(func), SecondaryMap::<Cont, u32>::new());
    let (mut wanted_at, mut crowd) =
        (SecondaryMap::<Var, Option<Cont>>::new(), SecondaryMap::new());
    for &cont in &cfg.order[1..] {
        depth[cont] = depth[cfg.idom(cont)] + 1;
        for var in func.conts[cont].used().filter_map(Value::var) {
            let so_far =
                wanted_at[var].map_or(depth[definitions.cont(var)] + LONG, |user| depth[user]);
            if depth[cont] >= so_far {
                wanted_at[var] = Some(cont);
            }
        }
    }
    for (var, user) in wanted_at.iter().filter_map(|(var, user)| Some((var, (*user)?))) {
        crowd[cfg.idom(user)] += 1;
        if definitions.cont(var) != Cont::ENTRY {
            crowd[cfg.idom(definitions.cont(var))] -= 1;
        }
    }
    cfg.order[1..].iter().rev().for_each(|&cont| crowd[cfg.idom(cont)] += crowd[cont]);
    (wanted_at, crowd)
}

/// Reads each packed value just before its use.
fn unpack(func: &mut Func, cfg: &Cfg, cont: Cont, places: &SecondaryMap<Var, Option<Place>>) {
    let read = |func: &mut Func, value: &mut Value| {
        let Some(var) = value.var() else { return };
        if let Some(Place { bundle, index, made }) = places[var]
            && made != cont
            && cfg.dominates(made, cont)
        {
            *value = func.bind(cont, func.vars[var], Op::Select(index), values(&[bundle]));
        }
    };
    for mut stmt in std::mem::take(&mut func.conts[cont].stmts) {
        stmt.args.iter_mut().for_each(|arg| read(func, arg));
        func.conts[cont].stmts.push(stmt);
    }
    let mut exit = std::mem::take(&mut func.conts[cont].exit);
    exit.values_mut().for_each(|value| read(func, value));
    func.conts[cont].exit = exit;
}

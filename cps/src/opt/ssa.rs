//! Restores single assignment after a pass has given some variables several definitions.
//!
//! Each such variable becomes a parameter of every join where it is live. Shrinking then removes
//! the parameters that always get the same value.

use crate::analysis::Cfg;
use crate::ir::*;
use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};

/// Every path to a use of one of `reassigned` must pass a definition.
pub fn repair(func: &mut Func, reassigned: &EntitySet<Var>) {
    let cfg = Cfg::of(func);
    let live_in = live_in(func, &cfg, reassigned);
    // The name that each variable has in a continuation, up to the statement being renamed.
    let mut names = FxHashMap::<(Cont, Var), Var>::default();
    let mut added = Vec::new();
    for &cont in &cfg.order {
        let (data, vars) = (&mut func.conts[cont], &mut func.vars);
        let mut define = |names: &mut FxHashMap<_, _>, var: &mut Var| {
            if reassigned.contains(*var) {
                let fresh = vars.push(vars[*var]);
                names.insert((cont, std::mem::replace(var, fresh)), fresh);
            }
        };
        let rename = |names: &FxHashMap<_, Var>, value: &mut Value| {
            if let Some(var) = value.var().filter(|&var| reassigned.contains(var)) {
                *value = names[&(cont, var)].into();
            }
        };
        data.params.iter_mut().for_each(|param| define(&mut names, param));
        if let [pred] = cfg.preds[cont][..] {
            live_in[cont]
                .iter()
                .for_each(|&var| _ = names.insert((cont, var), names[&(pred, var)]));
        } else if !live_in[cont].is_empty() {
            let mut params = live_in[cont].clone();
            params.iter_mut().for_each(|param| define(&mut names, param));
            added.push((cont, params));
        }
        for stmt in &mut data.stmts {
            stmt.args.iter_mut().for_each(|arg| rename(&names, arg));
            stmt.var.iter_mut().for_each(|var| define(&mut names, var));
        }
        data.exit.values_mut().for_each(|value| rename(&names, value));
    }
    for (cont, params) in added {
        for pred in cfg.distinct_preds(cont) {
            let edge = func.jumping_edge(pred, cont);
            func.jump_args(edge)
                .extend(live_in[cont].iter().map(|&var| names[&(pred, var)].into()));
        }
        func.conts[cont].params.extend(params);
    }
}

/// For each continuation, which of `reassigned` are live on entry.
fn live_in(func: &Func, cfg: &Cfg, reassigned: &EntitySet<Var>) -> SecondaryMap<Cont, Vec<Var>> {
    let mut defined = FxHashSet::default();
    let mut exposed = Vec::new();
    for &cont in &cfg.order {
        let data = &func.conts[cont];
        let wanted = |var: &Var| reassigned.contains(*var);
        defined.extend(data.params.iter().copied().filter(wanted).map(|var| (cont, var)));
        let mut note_uses = |defined: &FxHashSet<_>, values: &mut dyn Iterator<Item = Value>| {
            let used = values.filter_map(Value::var).filter(wanted);
            exposed
                .extend(used.filter(|&var| !defined.contains(&(cont, var))).map(|var| (var, cont)));
        };
        for stmt in &data.stmts {
            note_uses(&defined, &mut stmt.args.iter().copied());
            defined.extend(stmt.var.filter(wanted).map(|var| (cont, var)));
        }
        note_uses(&defined, &mut data.exit.values());
    }
    exposed.sort_unstable();
    let mut live_in = SecondaryMap::<Cont, Vec<Var>>::new();
    let mut pending = Vec::new();
    for (var, user) in exposed {
        pending.push(user);
        while let Some(cont) = pending.pop() {
            if live_in[cont].last() != Some(&var) {
                live_in[cont].push(var);
                pending.extend(
                    cfg.preds[cont].iter().filter(|&&pred| !defined.contains(&(pred, var))),
                );
            }
        }
    }
    live_in
}

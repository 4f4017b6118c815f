//! Which variables are still needed where.

use super::Cfg;
use crate::ir::*;
use cranelift_entity::SecondaryMap;

pub struct Liveness {
    live_in: SecondaryMap<Cont, Vec<Var>>,
}

impl Liveness {
    /// Walks back from each use to the definition, so the cost is the total length of the live ranges.
    pub fn of(func: &Func, cfg: &Cfg) -> Liveness {
        let mut home = SecondaryMap::with_default(Cont::RETURN);
        home.resize(func.vars.len());
        let mut uses = Vec::new();
        for &cont in &cfg.order {
            let data = &func.conts[cont];
            data.defined().for_each(|var| home[var] = cont);
            uses.extend(
                data.used()
                    .filter_map(Value::var)
                    .filter(|&var| home[var] != cont)
                    .map(|var| (var, cont)),
            );
        }
        uses.sort_unstable();
        let mut live_in = SecondaryMap::<Cont, Vec<Var>>::new();
        let mut pending = Vec::new();
        for (var, user) in uses {
            pending.push(user);
            while let Some(cont) = pending.pop() {
                if cont != home[var] && live_in[cont].last() != Some(&var) {
                    live_in[cont].push(var);
                    pending.extend(&cfg.preds[cont]);
                }
            }
        }
        Liveness { live_in }
    }

    /// What is live on entry, apart from the continuation's parameters. Sorted.
    pub fn live_in(&self, cont: Cont) -> &[Var] {
        &self.live_in[cont]
    }

    /// What is live on entry to any of `conts`. Sorted.
    pub fn live_in_any(&self, conts: impl Iterator<Item = Cont>) -> Vec<Var> {
        let mut live: Vec<Var> = conts.flat_map(|cont| self.live_in(cont)).copied().collect();
        live.sort_unstable();
        live.dedup();
        live
    }

    /// What is live just before the statement at `index`, or before the exit if that is past the end. Sorted.
    pub fn live_before(&self, cont: &ContData, index: usize) -> Vec<Var> {
        let rest = &cont.stmts[index.min(cont.stmts.len())..];
        let mut later: Vec<Var> = rest.iter().filter_map(|stmt| stmt.var).collect();
        later.sort_unstable();
        let used = rest.iter().flat_map(|stmt| stmt.args.iter().copied()).chain(cont.exit.values());
        let mut live = self.live_in_any(cont.exit.successors());
        live.extend(used.filter_map(Value::var));
        live.sort_unstable();
        live.dedup();
        live.retain(|var| later.binary_search(var).is_err());
        live
    }
}

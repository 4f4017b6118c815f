//! Inlines small recursive functions into themselves, which halves their calls or better.

use super::context::Context;
use super::inline::splice::{jump_instead, splice_for};
use super::shrink;
use crate::analysis::Cfg;
use crate::ir::*;

/// No function grows past this.
const MAX_SIZE: usize = 150;
const MAX_LEVELS: usize = 2;

pub fn run(id: FuncId, func: &mut Func, cx: &mut Context) {
    let sites = |func: &Func| -> Vec<(Cont, Cont, Cont)> {
        let site = |(cont, data): (Cont, &ContData)| match &data.exit {
            Exit::Call { call, ret, exn } if call.known() == Some(id) => Some((cont, *ret, *exn)),
            _ => None,
        };
        func.conts.iter().filter_map(site).collect()
    };
    // A function that mostly waits for other calls gains too little.
    let calls = func.conts.values().flat_map(|data| data.exit.calls()).count();
    if sites(func).is_empty() || calls > 2 * sites(func).len() + 1 {
        return;
    }
    let (original, cfg) = (func.clone(), Cfg::of(func));
    let levels =
        if cfg.order.iter().any(|&cont| cfg.is_loop_header(cont)) { 1 } else { MAX_LEVELS };
    for _ in 0..levels {
        let sites = sites(func);
        if func.size() + sites.len() * original.size() > MAX_SIZE {
            return;
        }
        for (site, ret, exn) in sites {
            let entry = splice_for(func, func.conts[site].pos, &original, ret, exn);
            jump_instead(func, site, entry);
        }
        shrink::run(func, cx);
    }
}

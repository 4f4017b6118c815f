//! Shrinking: the rewrites inside one function that only make it simpler.
//!
//! Every other pass leaves its clean-up to this one. Afterwards a function is *tidy*: it holds no
//! unreachable continuation, and they are numbered in reverse postorder.

mod cells;
mod fold;
mod propagate;
mod thread;
mod tidy;
mod unbox;

use super::context::Context;
use crate::analysis::Cfg;
use crate::ir::Func;
pub use tidy::tidy;

/// Each round is linear, and nearly every function is finished after three.
const MAX_ROUNDS: usize = 12;

pub fn run(func: &mut Func, cx: &mut Context) {
    let mut cfg = Cfg::of(func);
    for round in 1.. {
        let folded_branch = propagate::run(func, &cfg, cx);
        tidy(func, cx.imports);
        if round == MAX_ROUNDS || func.conts.len() == 3 && !cells::has_candidates(func) {
            return;
        }
        cfg = Cfg::of(func);
        if cells::run(func, &cfg, cx) || unbox::run(func, &cfg, cx) || thread::run(func, &cfg, cx) {
            cfg = Cfg::of(func);
        } else if !folded_branch {
            return;
        }
    }
}

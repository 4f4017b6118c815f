//! Which calls are worth inlining.

use crate::analysis::{Cfg, Loops, cold_conts};
use crate::ir::*;
use cranelift_entity::PrimaryMap;

const TINY: usize = 8;
/// A function this small is inlined everywhere but on cold paths.
const SMALL: usize = 16;
/// The same for one that makes no call, where inlining also frees registers.
const SMALL_LEAF: usize = 40;
/// How much all the copies of one larger function may add.
const COPY_BUDGET: usize = 160;
/// No function grows past this by inlining, which bounds the work of every later pass.
const MAX_CALLER: usize = 1200;
/// What a call in a loop counts for.
const LOOP_WEIGHT: usize = 8;

/// What the inliner knows of a function that it has finished.
#[derive(Clone, Default)]
pub struct Summary {
    /// Statements and exits, with cold ones at a discount.
    pub size: usize,
    pub has_loop: bool,
    /// Calls that push a frame, weighted. Inlined, each would save the caller's variables as well.
    pub frames: usize,
    pub makes_cell: bool,
}

impl Summary {
    pub fn of(func: &Func, imports: &PrimaryMap<ImportId, Import>) -> Summary {
        let cfg = Cfg::of(func);
        let (cold, loops) = (cold_conts(func, &cfg), Loops::of(&cfg));
        let mut summary = Summary { has_loop: !loops.headers.is_empty(), ..Summary::default() };
        for &cont in &cfg.order {
            let data = &func.conts[cont];
            let (calls, arms) = (data.exit.calls().count(), data.exit.successors().count());
            let size = data.work().map(|stmt| cost(stmt, imports)).sum::<usize>()
                + 1
                + 2 * calls
                + arms / 4;
            summary.makes_cell |= data.stmts.iter().any(|stmt| stmt.op == Op::Prim(Prim::RefNew));
            summary.size += if cold.contains(cont) { size / 2 } else { size };
            if calls > 0 && !data.exit.is_tail_call() && !cold.contains(cont) {
                summary.frames += if loops.innermost(cont).is_some() { LOOP_WEIGHT } else { 1 };
            }
        }
        summary
    }

    /// Whether a copy is about as small as a call. A `ref` stays with the call that it is made for: top-level code
    /// would not take that call in, so the `ref` could never become a variable.
    pub fn is_tiny(&self) -> bool {
        self.size <= TINY && !self.has_loop && !(self.makes_cell && self.frames > 0)
    }
}

/// About how much code a statement becomes.
fn cost(stmt: &Stmt, imports: &PrimaryMap<ImportId, Import>) -> usize {
    match stmt.op {
        Op::Prim(Prim::SeqNew) => 20,
        Op::Prim(Prim::Import(import))
            if matches!(imports[import].mode, ImportMode::Collects | ImportMode::Blocking) =>
        {
            12
        }
        Op::Prim(Prim::SeqCopy) => 5,
        Op::Prim(Prim::Import(_)) => 3,
        Op::Prim(Prim::Overflows(_) | Prim::Cold) => 0,
        _ => 1,
    }
}

/// The calls of one function, from one caller, with the same continuations.
pub struct Site {
    pub calls: usize,
    /// How many calls and closures of the callee the whole program has.
    pub mentions: usize,
    pub caller_size: usize,
    /// Several places call the caller, which is not recursive.
    pub caller_is_shared: bool,
    /// The caller can return without making the call.
    pub is_conditional: bool,
    pub is_tail: bool,
    pub is_cold: bool,
    /// The source says that this is a slow path.
    pub is_marked_cold: bool,
    pub in_loop: bool,
    pub runs_once: bool,
    /// Some argument is an object or a `ref` that the caller makes, and which inlining might remove.
    pub passes_fresh: bool,
    pub returns_function: bool,
}

pub fn should_inline(callee: &Summary, site: &Site, generous: bool) -> bool {
    if callee.is_tiny() {
        return true;
    }
    if site.is_marked_cold {
        return false;
    }
    let is_last = site.calls >= site.mentions;
    if site.caller_size + callee.size > MAX_CALLER {
        return callee.size <= SMALL && !site.is_cold && !site.runs_once;
    }
    if site.runs_once {
        // Top-level code is not optimised, so it takes in only what may reveal a global's value.
        return !callee.has_loop
            && (callee.size <= SMALL && callee.frames == 0 && generous
                || site.returns_function && (is_last || callee.size <= COPY_BUDGET));
    }
    // A slow path stays out of a function that is small enough to be inlined itself.
    if site.caller_is_shared
        && site.is_conditional
        && site.caller_size <= SMALL_LEAF
        && callee.size > SMALL
        && !site.in_loop
    {
        return false;
    }
    if is_last {
        return site.is_tail
            || site.passes_fresh
            || callee.frames <= 2 && !(site.is_cold && callee.has_loop);
    }
    if site.is_cold {
        return false;
    }
    let is_leaf = callee.frames == 0 && !callee.has_loop;
    let small =
        if generous && (is_leaf || site.in_loop || site.passes_fresh || site.returns_function) {
            SMALL_LEAF
        } else {
            SMALL
        };
    let within_budget =
        (site.mentions - site.calls) * callee.size.saturating_sub(SMALL) <= COPY_BUDGET;
    callee.frames <= 2
        && (callee.size <= small
            || generous && within_budget && (is_leaf || site.in_loop || site.passes_fresh))
}

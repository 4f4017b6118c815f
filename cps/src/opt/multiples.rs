//! Tests for a multiple of an odd constant with one multiplication.
//!
//! Multiplying by the inverse of `c` modulo 2^64 maps the multiples of `c` to their quotients, and so all other
//! numbers above those. `x mod c = 0` thus becomes `x * inverse <= max / c`. LLVM knows this too, but not once its loop
//! passes have rewritten the remainder of a counter. Runs after `ranges`, which makes remainders unsigned.
//!
//! A test that ends a loop stays, since LLVM would solve the product for the number of rounds, which is slow. So does
//! one in a loop with several back edges, which LLVM splits into loops that the test may end.

use super::context::Context;
use crate::analysis::{Cfg, Loops};
use crate::ir::*;
use cranelift_entity::SecondaryMap;

const REMAINDER: Op = Op::Prim(Prim::Binary(BinaryOp::URem));

pub fn run(func: &mut Func, cx: &mut Context) {
    if !func.conts.values().flat_map(|data| &data.stmts).any(|stmt| stmt.op == REMAINDER) {
        return;
    }
    let mut uses = SecondaryMap::<Var, u32>::new();
    let used = func.conts.values().flat_map(ContData::used).filter_map(Value::var);
    used.for_each(|var| uses[var] += 1);
    let cfg = Cfg::of(func);
    let loops = Loops::of(&cfg);
    let mut back_edges = SecondaryMap::<Cont, usize>::new();
    for &header in &loops.headers {
        back_edges[header] =
            cfg.preds[header].iter().filter(|&&from| cfg.dominates(header, from)).count();
    }
    for (cont, data) in func.conts.iter_mut() {
        let Some(header) = loops.innermost(cont) else { continue };
        let stays = |next: Cont| next.is_local() && loops.contains(header, next);
        if back_edges[header] > 1 || !data.exit.successors().all(stays) {
            continue;
        }
        for at in 1..data.stmts.len() {
            let [remainder, test] = &mut data.stmts[at - 1..=at] else { continue };
            if remainder.op == REMAINDER
                && test.op == Op::Prim(Prim::Compare(CompareOp::Eq))
                && let Some(var) = remainder.var
                && (uses[var], func.vars[var], test.args[0]) == (1, Type::I64, var.into())
                && cx.consts.bits_of(test.args[1]) == Some(0)
                && let Some(divisor) = cx.consts.bits_of(remainder.args[1])
                && divisor % 2 == 1
            {
                remainder.op = Op::Prim(Prim::Binary(BinaryOp::Mul));
                remainder.args[1] = cx.consts.bits(Type::I64, inverse(divisor));
                test.op = Op::Prim(Prim::Compare(CompareOp::ULe));
                test.args[1] = cx.consts.bits(Type::I64, u64::MAX / divisor);
            }
        }
    }
}

/// Newton's method. An odd number is its own inverse in the low three bits, and each step doubles those.
fn inverse(odd: u64) -> u64 {
    (0..5).fold(odd, |guess, _| guess.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(guess))))
}

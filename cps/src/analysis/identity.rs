//! Finds the types whose values a program can tell apart by address.

use crate::ir::*;
use cranelift_entity::EntitySet;

/// A value of one of these types must stay one object: it is never taken apart and rebuilt.
pub fn identity_types(program: &Program, funcs: &[FuncId]) -> EntitySet<Type> {
    let mut pinned = EntitySet::new();
    for func in funcs.iter().map(|&id| &program.funcs[id]) {
        for stmt in func.conts.values().flat_map(|cont| &cont.stmts) {
            use Prim::*;
            if let Op::Fill(..)
            | Op::Prim(Identical | RefCompareSwap | SeqCompareSwap | Cast | Import(_)) = stmt.op
            {
                let values = stmt.args.iter().copied().chain(stmt.var.map(Value::from));
                let types: TypeList =
                    values.map(|value| program.consts.type_of(func, value)).collect();
                if stmt.op != Op::Prim(Cast) || types[0] != types[1] {
                    pinned.extend(types);
                }
            }
        }
    }
    pinned
}

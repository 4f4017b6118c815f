//! Lets one part of the Basis ask whether the program reaches another, at no cost when it does not.
//!
//! A call of the import `weft_uses_NAME` is a mark, and `weft_has_NAME` says whether the program holds that mark.
//! Neither function exists. This runs straight after translation, which has left out what the program does not reach.

use crate::ir::*;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

pub fn resolve_features(program: &mut Program) {
    let Program { imports, funcs, .. } = program;
    let feature =
        |import: ImportId, prefix| imports[import].symbol.as_deref()?.strip_prefix(prefix);
    let import_of = |stmt: &Stmt| match stmt.op {
        Op::Prim(Prim::Import(import)) => Some(import),
        _ => None,
    };
    let mut used = FxHashSet::default();
    for cont in funcs.values_mut().flat_map(|func| func.conts.values_mut()) {
        cont.stmts.retain(|stmt| {
            let mark = import_of(stmt).and_then(|import| feature(import, "weft_uses_"));
            used.extend(mark);
            mark.is_none()
        });
    }
    let mut answers = SecondaryMap::<ImportId, Option<bool>>::new();
    for import in imports.keys() {
        answers[import] = feature(import, "weft_has_").map(|name| used.contains(name));
    }
    let conts = funcs.values_mut().flat_map(|func| func.conts.values_mut());
    for stmt in conts.flat_map(|cont| &mut cont.stmts) {
        if let Some(answer) = import_of(stmt).and_then(|import| answers[import]) {
            (stmt.op, stmt.args) = (Op::Prim(Prim::Cast), Values::from_elem(answer.into(), 1));
        }
    }
}

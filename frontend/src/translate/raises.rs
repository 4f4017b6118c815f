//! Source positions, and the marks on raises and handlers from which backtraces are made.

use super::Translator;
use crate::typed::{Expr, ExprKind, Pat, PatKind};
use std::sync::Arc;
use weft_cps::ir::*;

impl Translator<'_> {
    pub fn pos(&mut self) -> Pos {
        let name = self.func().name.clone();
        self.pos_in(name)
    }

    /// The current position, in the function with this name.
    pub fn pos_in(&mut self, name: Arc<str>) -> Pos {
        let Some((path, line)) = self.sources.line(self.span) else { return Pos::default() };
        // Of the libraries, users know only the members of public structures.
        let is_public = || name.contains('.') && !name.starts_with("Weft") && !name.contains(' ');
        let is_shown = self.span.start < self.program.libraries_start || is_public();
        let source = Source { path, function: is_shown.then_some(name) };
        Pos::at(self.files.insert_full(source).0 as u32, line)
    }

    /// Raises to the current handler. An exception that is not new may have a backtrace to go on with.
    pub fn raise(&mut self, exn: Value, is_new: bool) {
        let pos = self.pos();
        let place = self.func().places.push(pos);
        self.perform(Prim::Raising(place), &[exn][..usize::from(!is_new)]);
        self.jump(self.frame.handler, &[exn]);
    }

    pub fn builds_exception(&self, expr: Expr) -> bool {
        let is_con = |expr: Expr| matches!(self.program.exprs[expr].kind, ExprKind::Con(_));
        match self.program.exprs[expr].kind {
            ExprKind::Apply(func, _) => is_con(func),
            _ => is_con(expr),
        }
    }

    /// Whether the pattern binds all of its value to a variable that is used.
    pub fn names_whole(&self, pat: Pat) -> bool {
        let is_used = |var| self.analysis.used.contains(var);
        match &self.program.pats[pat].kind {
            &PatKind::Var(var) => is_used(var),
            &PatKind::As(var, inner) => {
                is_used(var) || crate::with_stack(|| self.names_whole(inner))
            }
            PatKind::Or(pats) => {
                pats.iter().any(|&pat| crate::with_stack(|| self.names_whole(pat)))
            }
            _ => false,
        }
    }

    /// Has the runtime keep the backtrace of each exception that a handler names, if the latest will not do. That is so
    /// for a thread that asks for a history, since others may have raised meanwhile.
    pub fn keep_histories(&mut self) {
        let has =
            |mark| self.out.imports.values().any(|import| import.symbol.as_deref() == Some(mark));
        if !(self.program.keeps_history || has("weft_uses_history") && has("weft_uses_threads")) {
            return;
        }
        let symbol = Some("weft_keep_trail".to_owned());
        let import = self.import_id(Import { symbol, mode: ImportMode::Plain, signed: Vec::new() });
        let keep = Stmt { var: None, op: Op::Prim(Prim::Import(import)), args: Values::new() };
        for cont in self.out.funcs.values_mut().flat_map(|func| func.conts.values_mut()) {
            if let Some(index) =
                cont.stmts.iter().position(|stmt| stmt.op == Op::Prim(Prim::Caught))
            {
                cont.stmts.insert(index + 1, keep.clone());
            }
        }
    }
}

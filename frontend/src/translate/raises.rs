//! Source positions, and the marks on raises and handlers from which backtraces are made.

use super::Translator;
use crate::source::Span;
use crate::typed::{Expr, ExprKind, Pat, PatKind};
use std::sync::Arc;
use weft_cps::ir::*;

impl Translator<'_> {
    pub fn pos(&mut self) -> Pos {
        let Some((path, line)) = self.sources.line(self.span) else { return Pos::default() };
        let Func { name, pos, top_level, .. } = &self.out.funcs[self.frame.id];
        if pos.is_known() && !top_level {
            return Pos::at(pos.source, line);
        }
        let function = (*top_level && !self.is_in_library()).then(|| name.clone());
        self.pos_in(Source { path, function, line: 0 }, line)
    }

    fn pos_in(&mut self, source: Source, line: u32) -> Pos {
        Pos::at(self.files.insert_full(source).0 as u32, line)
    }

    fn is_in_library(&self) -> bool {
        self.span.start >= self.program.libraries_start
    }

    /// The position of the function `id`, which is being declared with this name.
    pub fn start_of(&mut self, id: FuncId, name: &Arc<str>) -> Pos {
        let Some((path, line)) = self.sources.line(self.span) else { return Pos::default() };
        if !self.is_in_library() {
            return self.pos_in(Source { path, function: Some(name.clone()), line }, line);
        }
        // Of the libraries, users know only the members of public structures. What is inside one goes by its name.
        let encloses = |outer: &Span| outer.start <= self.span.start && self.span.end <= outer.end;
        let outer = self.outermost.get(&self.frame.id).copied().filter(encloses);
        self.outermost.insert(id, outer.unwrap_or(self.span));
        if outer.is_some() {
            return Pos::at(self.func().pos.source, line);
        }
        let is_public = name.contains('.') && !name.starts_with("Weft") && !name.contains(' ');
        let (function, start) = if is_public { (Some(name.clone()), line) } else { (None, 0) };
        self.pos_in(Source { path, function, line: start }, line)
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

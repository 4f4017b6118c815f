//! Makes local the top-level declarations that `callcc` may run twice.
//!
//! A top-level value becomes a global, which a second run would overwrite under the closures of the first.

use super::*;
use cranelift_entity::EntitySet;

/// What `callcc` in the Basis imports.
const MARK: &str = "weft_uses_continuations";

impl Program {
    /// Wraps everything from the first declaration that may call `callcc` in one `let`.
    pub fn localise_reentered(&mut self) {
        let Some((first, span, checks)) = self.first_to_capture() else { return };
        let (decls, ty) =
            (self.decls.split_off(first), self.types.push(TyKind::Tuple(Box::default())));
        let unit = self.exprs.push(ExprData { kind: ExprKind::Tuple(Box::default()), ty, span });
        let expr = self.exprs.push(ExprData { kind: ExprKind::Let(decls.into(), unit), ty, span });
        let pat = self.pats.push(PatData { kind: PatKind::Wild, ty, span });
        self.decls.push(Decl::Val { params: Box::default(), pat, expr, checks });
    }

    fn first_to_capture(&self) -> Option<(usize, Span, Checks)> {
        self.exprs.values().find(|expr| is_mark(&expr.kind))?;
        let (mut leading, mut helpers) =
            (EntitySet::new(), self.helpers.values().copied().collect::<Vec<_>>());
        for (index, decl) in self.decls.iter().enumerate() {
            let mut bound = Vec::new();
            match decl {
                &Decl::Val { pat, expr, checks, .. } => {
                    self.each_bound(pat, |var| bound.push(var));
                    if self.leads_to_mark(expr, &leading) {
                        // The Basis, which binds the helpers, only defines functions that capture.
                        if helpers.is_empty()
                            && !matches!(self.exprs[expr].kind, ExprKind::Fn(_) | ExprKind::Var(_))
                        {
                            return Some((index, self.exprs[expr].span, checks));
                        }
                        leading.extend(bound.iter().copied());
                    }
                }
                Decl::Rec { funcs, .. } => {
                    bound.extend(funcs.iter().map(|func| func.0));
                    if funcs.iter().any(|func| self.leads_to_mark(func.1, &leading)) {
                        leading.extend(bound.iter().copied());
                    }
                }
                Decl::Exception(_) => {}
            }
            helpers.retain(|helper| !bound.contains(helper));
        }
        None
    }

    fn leads_to_mark(&self, expr: Expr, leading: &EntitySet<Var>) -> bool {
        let mut pending = vec![expr];
        while let Some(expr) = pending.pop() {
            match &self.exprs[expr].kind {
                ExprKind::Var(var) if leading.contains(*var) => return true,
                kind if is_mark(kind) => return true,
                _ => self.each_child(expr, |child| pending.push(child)),
            }
        }
        false
    }
}

fn is_mark(kind: &ExprKind) -> bool {
    matches!(kind, ExprKind::Foreign(foreign) if matches!(&**foreign, Foreign::Import { symbol: Some(symbol), .. } if symbol == MARK))
}

//! The messages for faulty calls, which know the mistakes that learners make with them.

use super::mismatch::Reason;
use super::types::{Clash, Class, Head, Node};
use super::{Elaborator, count};
use crate::diagnostic::{Code, Diagnostic};
use crate::typed::{Con, Expr, ExprKind, Intrinsic, Ty, TyCon};

impl Elaborator<'_> {
    #[cold]
    pub(super) fn report_not_a_function(&mut self, callee: Expr, argument: Expr) {
        // An unknown operator, such as `&&`, looks like an argument.
        if matches!(self.types.view(self.program.exprs[argument].ty), Node::Error) {
            return;
        }
        let (data, given) = (&self.program.exprs[callee], self.program.exprs[argument].span);
        let help = match data.kind {
            ExprKind::Apply(..) => "there may be too many arguments, or a `;` or operator missing",
            ExprKind::Con(_) => "this constructor takes no argument",
            _ => "a `;`, `,` or operator may be missing between the two",
        };
        let label = format!("this has type `{}`", self.types.show(data.ty));
        let diagnostic =
            Diagnostic::error(Code("not-a-function"), "only a function can be applied")
                .primary(data.span, label)
                .secondary(given, "this is taken as its argument")
                .help(help);
        self.report(diagnostic);
    }

    #[cold]
    pub(super) fn report_argument(
        &mut self,
        callee: Expr,
        (param, result): (Ty, Ty),
        argument: Expr,
        clash: Clash,
        reason: Reason,
    ) {
        let help = self.call_hint(callee, (param, result), argument);
        let (expected, culprit, clash) =
            self.faulty_component(param, argument).unwrap_or((param, argument, clash));
        let (found, span) = (self.program.exprs[culprit].ty, self.program.exprs[culprit].span);
        let mut diagnostic = self.mismatch(expected, found, clash, span, reason);
        if culprit != argument && matches!(reason, Reason::Argument(_)) {
            let whole = format!("this takes `{}`", self.types.show(param));
            if let Some(label) = diagnostic.labels.get_mut(1) {
                label.message = whole;
            }
        }
        if let Some(help) = help {
            diagnostic.help = vec![help];
        }
        self.report(diagnostic);
    }

    /// The first component of a tuple or record expression that does not fit `param`.
    fn faulty_component(&mut self, param: Ty, argument: Expr) -> Option<(Ty, Expr, Clash)> {
        let pairs: Vec<(Ty, Expr)> = match self.program.exprs[argument].kind.clone() {
            ExprKind::Tuple(parts) => {
                let expected = self.types.as_tuple(param).filter(|it| it.len() == parts.len())?;
                self.types.parts(expected).iter().copied().zip(parts).collect()
            }
            ExprKind::Record(fields) => (fields.iter())
                .map(|&(label, expr)| Some((self.types.field(param, label)?, expr)))
                .collect::<Option<_>>()?,
            _ => return None,
        };
        pairs.into_iter().find_map(|(expected, expr)| {
            Some((expected, expr, self.types.unify(expected, self.program.exprs[expr].ty).err()?))
        })
    }

    fn call_hint(
        &mut self,
        callee: Expr,
        (param, result): (Ty, Ty),
        argument: Expr,
    ) -> Option<String> {
        let parts: Vec<Ty> = match &self.program.exprs[argument].kind {
            ExprKind::Tuple(parts) => parts.iter().map(|&it| self.program.exprs[it].ty).collect(),
            _ => Vec::new(),
        };
        let is_list =
            |this: &mut Self, ty| this.types.parts_of(ty, Head::Con(TyCon::LIST)).is_some();
        let text = match (self.program.exprs[callee].kind.clone(), &parts[..]) {
            (ExprKind::Intrinsic(Intrinsic::Sub), &[left, _])
                if self.types.as_func(left).is_some() =>
            {
                "a negative number is written with `~`, as in `f ~1`"
            }
            (ExprKind::Intrinsic(Intrinsic::Fdiv), &[left, right])
                if [left, right].iter().all(|&ty| self.class(ty) == Some(Class::INT)) =>
            {
                "divide integers with `div`"
            }
            (ExprKind::Con(Con::CONS), &[left, _]) if is_list(self, left) => {
                "`::` puts one element in front of a list; `@` joins two lists"
            }
            _ => return self.arity_hint((param, result), self.program.exprs[argument].ty, &parts),
        };
        Some(text.into())
    }

    fn arity_hint(&mut self, (param, result): (Ty, Ty), found: Ty, parts: &[Ty]) -> Option<String> {
        if let Some(wanted) = self.types.as_tuple(param).filter(|wanted| wanted.len() > 1) {
            let components = count(wanted.len(), "component");
            if parts.len() > 1 && parts.len() != wanted.len() {
                return Some(format!("it takes a tuple of {components}, not {}", parts.len()));
            }
            let is_tuple = matches!(self.types.view(found), Node::App(Head::Record(_), _));
            return (!is_tuple && self.types.could_match(self.types.part(wanted, 0), found)).then(
                || format!("it takes one tuple of {components}: write `f (a, b)`, not `f a b`"),
            );
        }
        (parts.len() > 1
            && self.types.as_func(result).is_some()
            && self.types.could_match(param, parts[0]))
        .then(|| "it takes its arguments one at a time: write `f a b`, not `f (a, b)`".into())
    }
}

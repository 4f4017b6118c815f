//! The messages for types that should agree and do not.

use super::Elaborator;
use super::lookup::did_you_mean;
use super::types::{Bounds, Clash, Class, Head, Node, Printer, class_of};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::typed::{Ty, TyCon};

/// Why a type is expected. Each span is the other place that the message shows.
#[derive(Clone, Copy)]
pub enum Reason {
    /// The function that is applied.
    Argument(Span),
    /// The infix operator that is applied.
    Operand(Span),
    Annotation(Span),
    /// The keyword that needs a `bool`.
    Condition(&'static str),
    /// The `then` branch.
    Branch(Span),
    /// The first arm or clause.
    Arm(Span),
    /// The expression that a handler guards.
    Handler(Span),
    /// The first element.
    Element(Span),
    /// What gave a pattern its type.
    Pattern(Span),
    HandlerPattern,
    /// The same variable in the first alternative.
    Alternative(Span),
    Raise,
    Do,
    /// The name of a function whose own uses gave it a type.
    Recursion(Span),
    /// The first operand of `|?|`.
    Choice(Span),
    /// What a parallel form needs, as the message's title.
    Parallel(&'static str),
}

impl Reason {
    /// The code and title, and the other place with what it does, to be followed by the type.
    fn wording(self) -> (&'static str, String, Span, &'static str) {
        use Reason::*;
        let (code, title, other, role) = match self {
            Argument(at) => {
                ("argument-mismatch", "this argument has the wrong type", at, "this takes")
            }
            Operand(at) => {
                ("argument-mismatch", "this operand has the wrong type", at, "this needs")
            }
            Annotation(at) => {
                ("annotation-mismatch", "the type differs from its annotation", at, "annotated as")
            }
            Condition(keyword) => {
                return (
                    "condition-mismatch",
                    format!("`{keyword}` needs a `bool`"),
                    Span::NONE,
                    "",
                );
            }
            Branch(at) => {
                ("branch-mismatch", "these branches have different types", at, "`then` gives")
            }
            Arm(at) => {
                ("arm-mismatch", "these arms have different types", at, "the first arm gives")
            }
            Handler(at) => {
                let title = "a handler must give the type of the expression that it guards";
                ("arm-mismatch", title, at, "this gives")
            }
            Element(at) => {
                let title = "these elements have different types";
                ("element-mismatch", title, at, "the first element is")
            }
            Pattern(at) => {
                ("pattern-mismatch", "this pattern has the wrong type", at, "this fixes it as")
            }
            HandlerPattern => ("pattern-mismatch", "a handler matches exceptions", Span::NONE, ""),
            Alternative(at) => {
                let title = "a variable has different types in two alternatives";
                ("pattern-mismatch", title, at, "here it is")
            }
            Choice(at) => {
                ("arm-mismatch", "these choices have different types", at, "the first gives")
            }
            Parallel(title) => ("argument-mismatch", title, Span::NONE, ""),
            Raise => ("raise-mismatch", "`raise` needs an exception", Span::NONE, ""),
            Do => ("annotation-mismatch", "`do` needs a `unit`", Span::NONE, ""),
            Recursion(at) => {
                let title = "this function's definition disagrees with its uses";
                ("recursion-mismatch", title, at, "its uses need")
            }
        };
        (code, title.into(), other, role)
    }
}

impl Elaborator<'_> {
    /// Unifies the type `found` at `span` with `expected`, and says whether that worked.
    #[inline]
    pub(super) fn expect(&mut self, expected: Ty, found: Ty, span: Span, reason: Reason) -> bool {
        let Err(clash) = self.types.unify(expected, found) else { return true };
        let diagnostic = self.mismatch(expected, found, clash, span, reason);
        self.report(diagnostic);
        false
    }

    #[cold]
    pub(super) fn mismatch(
        &mut self,
        expected: Ty,
        found: Ty,
        clash: Clash,
        span: Span,
        reason: Reason,
    ) -> Diagnostic {
        let (mut code, mut title, other, role) = reason.wording();
        let special = match clash {
            Clash::NoEquality(_) => Some(("no-equality", "this type does not admit equality")),
            Clash::Circular => {
                Some(("circular-type", "this would need a type that contains itself"))
            }
            Clash::Escape(_) => Some(("type-escapes", "a type is used outside its scope")),
            _ => None,
        };
        if let Some(special) = special {
            (code, title) = (special.0, special.1.into());
        }
        let diagnostic = Diagnostic::error(Code(code), title);
        let help = self.hint(expected, found, clash, reason);
        let label = |diagnostic: Diagnostic, expected: &str, found: &str| {
            let shown = diagnostic.primary(span, format!("expected `{expected}`, found `{found}`"));
            if other == Span::NONE || other == span {
                return shown;
            }
            shown.secondary(other, format!("{role} `{expected}`"))
        };
        self.explain(diagnostic, [expected, found], clash, label).maybe_help(help)
    }

    /// Lets `label` show the expected and the found type, and adds notes on how they clash.
    pub(super) fn explain(
        &mut self,
        diagnostic: Diagnostic,
        tys: [Ty; 2],
        clash: Clash,
        label: impl FnOnce(Diagnostic, &str, &str) -> Diagnostic,
    ) -> Diagnostic {
        let (mut class, mut rigid, mut escaping) = (None, None, None);
        let mut paths = None;
        match clash {
            Clash::Differ(a, b) => {
                paths = self.types.paths_to(tys, [a, b]);
                class = self.types.describe_class(a).or_else(|| self.types.describe_class(b));
                rigid =
                    [a, b].into_iter().find(|&ty| matches!(self.types.view(ty), Node::Rigid(_)));
            }
            Clash::Escape(ty) => escaping = self.head_tycon(ty),
            _ => {}
        }
        let mut printer = Printer::new(&mut self.types, &tys);
        let [expected, found] = tys.map(|ty| printer.show(ty));
        let mut diagnostic = label(diagnostic, &expected, &found);
        let note = match clash {
            Clash::Differ(a, b) => {
                let (a, b) = (printer.show(a), printer.show(b));
                (a != expected || b != found).then(|| {
                    let mut note = format!("the part that differs: expected `{a}`, found `{b}`");
                    if let Some([first, second]) = paths {
                        let expected = printer.show_marked("expected: ", tys[0], first);
                        let found = printer.show_marked("   found: ", tys[1], second);
                        note += &format!("\n{expected}\n{found}");
                    }
                    note
                })
            }
            Clash::NoEquality(ty) => {
                Some(format!("values of type `{}` cannot be compared with `=`", printer.show(ty)))
            }
            Clash::Escape(ty) if escaping.is_some() => Some(format!(
                "`{}` cannot be in the type of something that was declared before it",
                printer.show(ty)
            )),
            Clash::Escape(ty) => Some(format!(
                "`{}` must stand for any type, but here it is tied to one that is fixed outside",
                printer.show(ty)
            )),
            Clash::NoField(ty, label) => {
                Some(format!("`{}` has no field `{label}`", printer.show(ty)))
            }
            Clash::OtherLabels => Some("all uses of one `...` or `#` need the same labels".into()),
            Clash::Circular => None,
        };
        diagnostic.notes.extend(note);
        diagnostic.notes.extend(class.map(|class| format!("the operator works only on {class}")));
        diagnostic.notes.extend(rigid.map(|ty| {
            format!(
                "`{}` is written in the program, so it must stand for any type",
                printer.show(ty)
            )
        }));
        if let Some((first, second)) = printer.namesakes() {
            let name = self.types.tycon_name(first);
            diagnostic = diagnostic
                .secondary(self.types.tycons[first].span, format!("one `{name}` is declared here"))
                .secondary(
                    self.types.tycons[second].span,
                    format!("another `{name}` is declared here"),
                )
                .note(format!("two different types are called `{name}`"));
        }
        match escaping {
            Some(tycon) => diagnostic.secondary(self.types.tycons[tycon].span, "declared here"),
            None => diagnostic,
        }
    }

    pub(super) fn head_tycon(&mut self, ty: Ty) -> Option<TyCon> {
        match self.types.view(ty) {
            Node::App(Head::Con(tycon), _) => Some(tycon),
            _ => None,
        }
    }

    /// The built-in class that `ty` has or will default to.
    pub(super) fn class(&mut self, ty: Ty) -> Option<Class> {
        match self.types.view(ty) {
            Node::Var(Bounds { class, .. }) => class,
            _ if self.types.is_string(ty) => Some(Class::STRING),
            _ => class_of(self.head_tycon(ty)?).map(|(class, _)| class),
        }
    }

    fn hint(&mut self, expected: Ty, found: Ty, clash: Clash, reason: Reason) -> Option<String> {
        let text = match clash {
            Clash::NoField(record, label) => {
                let Node::App(Head::Record(labels), _) = self.types.view(record) else {
                    return None;
                };
                return did_you_mean(label, self.types.labels(labels).iter().map(|it| it.as_str()));
            }
            Clash::NoEquality(ty) if self.class(ty) == Some(Class::REAL) => {
                "compare reals with `Real.==`"
            }
            Clash::NoEquality(ty) if matches!(self.types.view(ty), Node::Rigid(_)) => {
                "a type variable that admits equality starts with two quotes, as `''a` does"
            }
            Clash::Differ(a, b) => self.conversion(a, b, reason).or_else(|| {
                let (_, result) = self.types.as_func(found)?;
                let is_known = matches!(self.types.view(expected), Node::App(..));
                (is_known
                    && self.types.as_func(expected).is_none()
                    && self.types.could_match(result, expected))
                .then_some(
                    "this is a function: it may lack an argument, or parentheses around its call",
                )
            })?,
            _ => return None,
        };
        Some(text.into())
    }

    fn conversion(&mut self, expected: Ty, found: Ty, reason: Reason) -> Option<&'static str> {
        let holds_expected = |this: &mut Self, tycon| {
            let args = this.types.parts_of(found, Head::Con(tycon));
            args.is_some_and(|args| this.types.could_match(this.types.part(args, 0), expected))
        };
        if matches!(reason, Reason::Pattern(_) | Reason::HandlerPattern) {
            return None;
        } else if holds_expected(self, TyCon::REF) {
            return Some("read the contents of a `ref` with `!`");
        }
        Some(match (self.class(expected)?, self.class(found)?) {
            (Class::REAL, Class::INT) => {
                "convert an `int` with `real`, or write a constant as `1.0`"
            }
            (Class::INT, Class::REAL) => {
                "convert a `real` with `floor`, `ceil`, `round` or `trunc`"
            }
            (Class::WORD_INT, Class::REAL) => "divide reals with `/`",
            (Class::NUMBER, Class::STRING) => "join strings with `^`",
            (Class::STRING, Class::INT) => "convert an `int` with `Int.toString`",
            (Class::STRING, Class::REAL) => "convert a `real` with `Real.toString`",
            (Class::STRING, Class::CHAR) => "convert a `char` with `str`",
            (Class::CHAR, Class::STRING) => "a character is written as `#\"a\"`",
            _ => return None,
        })
    }
}

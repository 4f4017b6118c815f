//! Writes a program in a notation close to Standard ML. Variables carry their ids, and binders their types.

use super::*;
use crate::with_stack;
use cranelift_entity::EntityRef;
use std::fmt::{self, Display, Formatter, Write};

/// Types share their parts, so their text can be exponentially long. Deeper parts are elided.
const TYPE_DEPTH_SHOWN: usize = 8;
const INDENT_SHOWN: usize = 40;

impl Display for Label {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Label::Index(index) => (index + 1).fmt(f),
            Label::Name(name) => name.fmt(f),
        }
    }
}

impl Program {
    /// `literal` as it is written at type `ty`.
    pub fn show_literal(&self, literal: &Literal, ty: Ty) -> String {
        match (literal, self.head_def(ty)) {
            (Literal::Int(code), Some(TyConDef::Char(_))) => {
                format!("#{}", quote(u32::try_from(code).ok().as_slice()))
            }
            (Literal::Int(value), Some(TyConDef::Word(_))) => format!("0w{value}"),
            (Literal::Int(value), _) => value.to_string().replace('-', "~"),
            (Literal::Real(text), _) => text.replace('-', "~"),
            (Literal::Text(text), _) => quote(text),
        }
    }
}

fn quote(text: &[u32]) -> String {
    let escape = |&code: &u32| match code {
        0x22 | 0x5c => format!("\\{}", code as u8 as char),
        0x20..0x7f => (code as u8 as char).to_string(),
        0..0x100 => format!("\\{code:03}"),
        _ => format!("\\U{code:08X}"),
    };
    format!("\"{}\"", text.iter().map(escape).collect::<String>())
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let mut printer = Printer { program: self, out: f, indent: 0 };
        self.decls.iter().try_for_each(|decl| printer.decl(decl).and_then(|()| printer.line("")))
    }
}

impl Program {
    /// The declarations, at any depth, of the functions that match.
    pub fn show_functions(&self, pattern: &crate::NamePattern) -> String {
        let is_chosen = |var: Var| match self.vars[var] {
            VarData { name, structure: Some(path), .. } => {
                pattern.matches(&format!("{path}.{name}"))
            }
            VarData { name, .. } => pattern.matches(name.as_str()),
        };
        let nested = self.exprs.values().flat_map(|expr| match &expr.kind {
            ExprKind::Let(decls, _) => &decls[..],
            _ => &[],
        });
        let mut text = String::new();
        for decl in self.decls.iter().chain(nested) {
            let mut is_shown = false;
            match decl {
                Decl::Val { pat, .. } => self.each_bound(*pat, |var| is_shown |= is_chosen(var)),
                Decl::Rec { funcs, .. } => is_shown = funcs.iter().any(|func| is_chosen(func.0)),
                Decl::Exception(_) => {}
            }
            if is_shown {
                let mut printer = Printer { program: self, out: &mut text, indent: 0 };
                printer
                    .decl(decl)
                    .and_then(|()| printer.line(""))
                    .expect("a string takes any text");
            }
        }
        text
    }
}

struct Printer<'a> {
    program: &'a Program,
    out: &'a mut dyn Write,
    indent: usize,
}

impl Printer<'_> {
    fn text(&mut self, text: impl Display) -> fmt::Result {
        write!(self.out, "{text}")
    }

    fn line(&mut self, start: &str) -> fmt::Result {
        write!(self.out, "\n{:1$}{start}", "", 2 * self.indent.min(INDENT_SHOWN))
    }

    fn list<T: Copy>(
        &mut self,
        [open, between, close]: [&str; 3],
        items: &[T],
        mut item: impl FnMut(&mut Self, T) -> fmt::Result,
    ) -> fmt::Result {
        self.text(open)?;
        for (index, &each) in items.iter().enumerate() {
            self.text(if index == 0 { "" } else { between })?;
            with_stack(|| item(self, each))?;
        }
        self.text(close)
    }

    fn record<T: Copy>(
        &mut self,
        sign: &str,
        fields: &[(Symbol, T)],
        mut field: impl FnMut(&mut Self, T) -> fmt::Result,
    ) -> fmt::Result {
        self.list(["{", ", ", "}"], fields, |this, (label, each)| {
            write!(this.out, "{label} {sign} ")?;
            field(this, each)
        })
    }

    fn ty(&mut self, mut ty: Ty, depth: usize) -> fmt::Result {
        while let TyKind::Link(next) = self.program.types[ty] {
            ty = next;
        }
        let inner = |this: &mut Self, ty| this.ty(ty, depth + 1);
        match &self.program.types[ty] {
            _ if depth == TYPE_DEPTH_SHOWN => self.text("..."),
            TyKind::Var | TyKind::Link(_) => write!(self.out, "'{ty}"),
            TyKind::Apply(tycon, args) => {
                match args.len() {
                    0 => {}
                    1 => self.list(["", "", " "], args, inner)?,
                    _ => self.list(["(", ", ", ") "], args, inner)?,
                }
                self.text(self.program.tycons[*tycon].name)
            }
            TyKind::Tuple(fields) if fields.is_empty() => self.text("unit"),
            TyKind::Tuple(fields) => self.list(["(", " * ", ")"], fields, inner),
            TyKind::Record(fields) => self.record(":", fields, inner),
            TyKind::Func(arg, result) => self.list(["(", " -> ", ")"], &[*arg, *result], inner),
        }
    }

    fn var(&mut self, var: Var) -> fmt::Result {
        write!(self.out, "{}_{}", self.program.vars[var].name, var.index())
    }

    fn binder(&mut self, var: Var) -> fmt::Result {
        self.var(var)?;
        self.text(" : ")?;
        self.ty(self.program.vars[var].ty, 0)
    }

    fn keyword(&mut self, keyword: &str, params: &[Ty]) -> fmt::Result {
        self.text(keyword)?;
        if params.is_empty() {
            return Ok(());
        }
        self.list(["(", ", ", ") "], params, |this, param| this.ty(param, 0))
    }

    fn decl(&mut self, decl: &Decl) -> fmt::Result {
        match decl {
            Decl::Val { params, pat, expr, .. } => {
                self.keyword("val ", params)?;
                self.pat(*pat)?;
                self.list([" = ", "", ""], &[*expr], Self::expr)
            }
            Decl::Rec { params, funcs } => {
                self.keyword("val rec ", params)?;
                self.list(["", " and ", ""], funcs, |this, (var, expr)| {
                    this.binder(var)?;
                    this.list([" = ", "", ""], &[expr], Self::expr)
                })
            }
            Decl::Exception(con) => {
                let ConData { name, arg, .. } = self.program.cons[*con];
                write!(self.out, "exception {name}")?;
                arg.map_or(Ok(()), |arg| self.text(" of ").and_then(|()| self.ty(arg, 0)))
            }
        }
    }

    fn pat(&mut self, pat: Pat) -> fmt::Result {
        let PatData { kind, ty, .. } = &self.program.pats[pat];
        match kind {
            PatKind::Wild => self.text("_"),
            PatKind::Var(var) => self.list(["(", "", ")"], &[*var], Self::binder),
            PatKind::As(var, inner) => {
                self.list(["(", "", " as "], &[*var], Self::binder)?;
                self.list(["", "", ")"], &[*inner], Self::pat)
            }
            PatKind::Literal(literal) => self.text(self.program.show_literal(literal, *ty)),
            PatKind::Con(con, None) => self.text(self.program.cons[*con].name),
            PatKind::Con(con, Some(arg)) => {
                let open = format!("({} ", self.program.cons[*con].name);
                self.list([&open, "", ")"], &[*arg], Self::pat)
            }
            PatKind::Tuple(pats) => self.list(["(", ", ", ")"], pats, Self::pat),
            PatKind::Record(fields) => self.record("=", fields, Self::pat),
            PatKind::List(pats) => self.list(["[", ", ", "]"], pats, Self::pat),
            PatKind::Vector(pats) => self.list(["#[", ", ", "]"], pats, Self::pat),
            PatKind::Or(pats) => self.list(["(", " | ", ")"], pats, Self::pat),
        }
    }

    /// Ends with the parenthesis that the caller opened.
    fn rules(&mut self, rules: Match) -> fmt::Result {
        self.indent += 1;
        for rule in &self.program.matches[rules].rules {
            self.line("| ")?;
            self.list(["", " ", ""], &rule.pats, Self::pat)?;
            if let Some(guard) = rule.guard {
                self.list([" if ", "", ""], &[guard], Self::expr)?;
            }
            self.list([" => ", "", ""], &[rule.body], Self::expr)?;
        }
        self.indent -= 1;
        self.text(")")
    }

    fn expr(&mut self, expr: Expr) -> fmt::Result {
        let ExprData { kind, ty, .. } = &self.program.exprs[expr];
        let mut exprs = |marks, items: &[Expr]| self.list(marks, items, Self::expr);
        match kind {
            ExprKind::Var(var) => self.var(*var),
            ExprKind::Con(con) => self.text(self.program.cons[*con].name),
            ExprKind::Literal(literal) => self.text(self.program.show_literal(literal, *ty)),
            ExprKind::Intrinsic(intrinsic) => write!(self.out, "%{}", intrinsic.name()),
            ExprKind::Foreign(foreign) => write!(self.out, "%{foreign:?}"),
            ExprKind::Selector(label) => write!(self.out, "#{label}"),
            ExprKind::Tuple(items) => exprs(["(", ", ", ")"], items),
            ExprKind::Record(fields) => self.record("=", fields, Self::expr),
            ExprKind::List(items) => exprs(["[", ", ", "]"], items),
            ExprKind::Vector(items) => exprs(["#[", ", ", "]"], items),
            ExprKind::Apply(func, arg) => exprs(["(", " ", ")"], &[*func, *arg]),
            ExprKind::AndAlso(a, b) => exprs(["(", " andalso ", ")"], &[*a, *b]),
            ExprKind::OrElse(a, b) => exprs(["(", " orelse ", ")"], &[*a, *b]),
            ExprKind::Sequence(items) => exprs(["(", "; ", ")"], items),
            ExprKind::While(test, body) => exprs(["(while ", " do ", ")"], &[*test, *body]),
            ExprKind::Raise(exn) => exprs(["(raise ", "", ")"], &[*exn]),
            ExprKind::If(test, yes, no) => {
                exprs(["(if ", " then ", ""], &[*test, *yes])?;
                exprs([" else ", "", ")"], &[*no])
            }
            ExprKind::Fn(rules) => self.text("(fn").and_then(|()| self.rules(*rules)),
            ExprKind::Case(subject, rules) => {
                exprs(["(case ", "", " of"], &[*subject]).and_then(|()| self.rules(*rules))
            }
            ExprKind::Handle(body, rules) => {
                exprs(["(", "", " handle"], &[*body]).and_then(|()| self.rules(*rules))
            }
            ExprKind::Let(decls, body) => {
                self.text("let")?;
                self.indent += 1;
                decls.iter().try_for_each(|decl| self.line("").and_then(|()| self.decl(decl)))?;
                self.indent -= 1;
                self.line("in ")?;
                self.list(["", "", " end"], &[*body], Self::expr)
            }
        }
    }
}

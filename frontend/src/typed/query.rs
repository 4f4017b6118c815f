//! Questions about a program that several phases ask.

use super::*;

/// A record label, in the form that tuples and records share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Label {
    /// Counts from 0.
    Index(u32),
    Name(Symbol),
}

impl From<Symbol> for Label {
    fn from(name: Symbol) -> Label {
        name.as_str().parse::<u32>().map_or(Label::Name(name), |n| Label::Index(n - 1))
    }
}

impl Program {
    /// What the outermost type constructor of `ty` is, looking through abbreviations.
    pub fn head_def(&self, mut ty: Ty) -> Option<&TyConDef> {
        loop {
            ty = match &self.types[ty] {
                TyKind::Link(next) => *next,
                TyKind::Apply(tycon, _) => match &self.tycons[*tycon].def {
                    TyConDef::Alias { body, .. } => *body,
                    def => return Some(def),
                },
                _ => return None,
            }
        }
    }

    /// The constructors of a datatype; none for `exn` and other types.
    pub fn cons_of(&self, tycon: TyCon) -> &[Con] {
        match &self.tycons[tycon].def {
            TyConDef::Bool => &[Con::FALSE, Con::TRUE],
            TyConDef::List => &[Con::NIL, Con::CONS],
            TyConDef::Ref => &[Con::REF],
            TyConDef::Data { cons, .. } => cons,
            _ => &[],
        }
    }

    /// The constructors of the datatype that `con` builds.
    pub fn siblings(&self, con: Con) -> &[Con] {
        self.cons_of(self.cons[con].tycon)
    }

    pub fn takes_argument(&self, con: Con) -> bool {
        con == Con::CONS || con == Con::REF || self.cons[con].arg.is_some()
    }

    /// Calls `visit` on `pat` and on every pattern inside it.
    pub fn each_pat<'a>(&'a self, pat: Pat, mut visit: impl FnMut(&'a PatKind)) {
        let mut pending: smallvec::SmallVec<[Pat; 8]> = smallvec::smallvec![pat];
        while let Some(pat) = pending.pop() {
            let kind = &self.pats[pat].kind;
            visit(kind);
            match kind {
                PatKind::Wild | PatKind::Var(_) | PatKind::Literal(_) => {}
                PatKind::As(_, inner) => pending.push(*inner),
                PatKind::Con(_, arg) => pending.extend(*arg),
                PatKind::Record(fields) => pending.extend(fields.iter().map(|field| field.1)),
                PatKind::Tuple(pats)
                | PatKind::List(pats)
                | PatKind::Vector(pats)
                | PatKind::Or(pats) => pending.extend_from_slice(pats),
            }
        }
    }

    /// Calls `visit` on each variable that `pat` binds, once per alternative.
    pub fn each_bound(&self, pat: Pat, mut visit: impl FnMut(Var)) {
        self.each_pat(pat, |kind| {
            if let PatKind::Var(var) | PatKind::As(var, _) = kind {
                visit(*var);
            }
        });
    }

    /// Whether matching `pat` cannot fail and reads no `ref`, so that it may happen at any time.
    pub fn is_inert(&self, pat: Pat) -> bool {
        let mut inert = true;
        self.each_pat(pat, |kind| {
            inert &= match kind {
                PatKind::Con(con, _) => *con != Con::REF && self.siblings(*con).len() == 1,
                PatKind::Literal(_) | PatKind::List(_) | PatKind::Vector(_) => false,
                _ => true,
            }
        });
        inert
    }

    /// Calls `visit` on the expressions directly inside `expr`, its rules and its declarations.
    pub fn each_child(&self, expr: Expr, mut visit: impl FnMut(Expr)) {
        use ExprKind::*;
        let kind = &self.exprs[expr].kind;
        match kind {
            Var(_) | Con(_) | Literal(_) | Intrinsic(_) | Foreign(_) | Selector(_) | Fn(_) => {}
            Tuple(items) | List(items) | Vector(items) | Sequence(items) => {
                items.iter().copied().for_each(&mut visit)
            }
            Record(fields) => fields.iter().for_each(|field| visit(field.1)),
            Raise(a) | Case(a, _) | Handle(a, _) => visit(*a),
            Apply(a, b) | AndAlso(a, b) | OrElse(a, b) | While(a, b) => {
                [*a, *b].into_iter().for_each(&mut visit)
            }
            If(a, b, c) => [*a, *b, *c].into_iter().for_each(&mut visit),
            Let(decls, body) => {
                for decl in decls {
                    match decl {
                        Decl::Val { expr, .. } => visit(*expr),
                        Decl::Rec { funcs, .. } => funcs.iter().for_each(|func| visit(func.1)),
                        Decl::Exception(_) => {}
                    }
                }
                visit(*body);
            }
        }
        if let Fn(rules) | Case(_, rules) | Handle(_, rules) = kind {
            for rule in &self.matches[*rules].rules {
                rule.guard.into_iter().chain([rule.body]).for_each(&mut visit);
            }
        }
    }
}

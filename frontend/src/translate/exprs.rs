//! Expressions: control flow and aggregates.

use super::Translator;
use super::emit::Dest;
use super::patterns::Subject;
use super::types::MlType;
use crate::typed::{self, Expr, ExprKind, Match, Pat};
use crate::with_stack;
use weft_cps::ir::{Op, Prim, Type, TypeKind, Value, Values};

impl Translator<'_> {
    pub fn value(&mut self, expr: Expr) -> Value {
        self.expr(expr, Dest::Here)
    }

    pub fn values(&mut self, exprs: &[Expr]) -> Values {
        exprs.iter().map(|&expr| self.value(expr)).collect()
    }

    pub fn expr(&mut self, expr: Expr, dest: Dest) -> Value {
        self.size += 1;
        self.span = self.program.exprs[expr].span;
        with_stack(|| self.expr_by_kind(expr, dest))
    }

    fn cps_type(&mut self, expr: Expr) -> Type {
        let ty = self.ml_type(expr);
        self.lower(ty)
    }

    fn expr_by_kind(&mut self, expr: Expr, dest: Dest) -> Value {
        use ExprKind::*;
        let typed::ExprData { kind, span, .. } = &self.program.exprs[expr];
        let value = match *kind {
            Var(_) | Con(_) | Literal(_) | Intrinsic(_) | Foreign(_) | Selector(_) => {
                let ty = self.ml_type(expr);
                return self.atom(expr, ty, dest);
            }
            Apply(..) => return self.apply(expr, dest),
            Tuple(ref items) => {
                let fields = self.values(items);
                self.tuple(&fields)
            }
            Record(ref fields) => {
                let (ty, mut values) = (self.ml_type(expr), vec![Value::UNIT; fields.len()]);
                for &(label, field) in fields {
                    let (position, _) = self.types.field(ty, label.into());
                    values[position as usize] = self.value(field);
                }
                self.tuple(&values)
            }
            List(ref items) => {
                let (items, ty) = (self.values(items), self.ml_type(expr));
                self.list(&items, ty)
            }
            Vector(ref items) => {
                let (items, ty) = (self.values(items), self.cps_type(expr));
                self.vector(&items, ty)
            }
            Fn(_) => {
                let (function, ty) = (self.analysis.anonymous[&expr], self.ml_type(expr));
                self.make_pack(self.analysis.group(function));
                let known = self.known(function, None, ty);
                self.apply_known(known, &[], Dest::Here)
            }
            Sequence(ref items) => {
                let (&last, effects) = items.split_last().expect("a sequence is not empty");
                self.values(effects);
                return self.expr(last, dest);
            }
            Let(ref decls, body) => {
                decls.iter().for_each(|decl| self.decl(decl));
                return self.expr(body, dest);
            }
            While(test, body) => {
                let [head, repeat, done] = [(); 3].map(|()| self.new_cont(&[]));
                self.jump(head, &[]);
                self.frame.at = head;
                self.expr(test, Dest::Branch(repeat, done));
                self.frame.at = repeat;
                self.value(body);
                self.jump(head, &[]);
                self.frame.at = done;
                Value::UNIT
            }
            Case(..) | If(..) | AndAlso(..) | OrElse(..) | Raise(_) | Handle(..) => {
                let ty = if dest == Dest::Here { self.cps_type(expr) } else { Type::UNIT };
                return self.joined(dest, ty, |this, dest| this.control(expr, dest));
            }
        };
        self.span = *span;
        self.deliver(value, dest)
    }

    /// An expression that ends in several places or none. `dest` is not `Here`.
    fn control(&mut self, expr: Expr, dest: Dest) {
        let typed::ExprData { kind, span, .. } = &self.program.exprs[expr];
        match *kind {
            ExprKind::If(test, then, otherwise) => {
                let (yes, no) = (self.new_cont(&[]), self.new_cont(&[]));
                self.expr(test, Dest::Branch(yes, no));
                for (cont, arm) in [(yes, then), (no, otherwise)] {
                    if self.enter_if_reached(cont) {
                        self.expr(arm, dest);
                    }
                }
            }
            ExprKind::AndAlso(left, right) | ExprKind::OrElse(left, right) => {
                let is_or = matches!(kind, ExprKind::OrElse(..));
                let (more, done) = (self.new_cont(&[]), self.outcome(is_or, dest));
                let test = if is_or { Dest::Branch(done, more) } else { Dest::Branch(more, done) };
                self.expr(left, test);
                if self.enter_if_reached(more) {
                    self.expr(right, dest);
                }
            }
            ExprKind::Case(subject, rules) => {
                let subject = self.subject(subject);
                self.rules(rules, &[subject], None, dest);
            }
            ExprKind::Raise(exn) => {
                let (is_new, exn) = (self.builds_exception(exn), self.value(exn));
                self.span = *span;
                self.raise(exn, is_new);
            }
            ExprKind::Handle(body, rules) => self.handle(body, rules, dest),
            _ => unreachable!("not a control expression"),
        }
    }

    fn handle(&mut self, body: Expr, rules: Match, dest: Dest) {
        let handler = self.new_cont(&[self.out.exn]);
        let outer = std::mem::replace(&mut self.frame.handler, handler);
        self.expr(body, dest);
        self.frame.handler = outer;
        let exn = self.enter(handler);
        let reraise = self.aside(|this| this.jump(outer, &[exn]));
        self.rules(rules, &[Subject::whole(exn, MlType::EXN)], Some(reraise), dest);
    }

    pub fn val(&mut self, pat: Pat, expr: Expr) {
        let subject = self.subject(expr);
        self.span = self.program.pats[pat].span;
        self.destructure(&[pat], &[subject], typed::Con::BIND);
    }

    /// Evaluates an expression for matching. A tuple is built only if a pattern names all of it.
    fn subject(&mut self, expr: Expr) -> Subject {
        let ty = self.ml_type(expr);
        match &self.program.exprs[expr].kind {
            ExprKind::Tuple(items) => Subject::fields(self.values(items), ty),
            _ => Subject::whole(self.value(expr), ty),
        }
    }

    fn list(&mut self, items: &[Value], ty: MlType) -> Value {
        let mut list = self.construct(typed::Con::NIL, ty, None);
        let cell_type = self.types.argument(self.frame.env, typed::Con::CONS, ty);
        let lowered = self.lower(cell_type);
        for &item in items.iter().rev() {
            let cell = self.op(lowered, Op::Tuple, &[item, list]);
            list = self.construct(typed::Con::CONS, ty, Some((cell, cell_type)));
        }
        list
    }

    fn vector(&mut self, items: &[Value], ty: Type) -> Value {
        let kind = TypeKind::Seq { fields: self.out.types.fields(ty).into(), mutable: true };
        let (array_type, length) = (self.out.types.intern(kind), self.int64(items.len()));
        let array = self.prim(array_type, Prim::SeqNew, &[length]);
        for (index, &item) in items.iter().enumerate() {
            let index = self.int64(index);
            self.perform(Prim::SeqSet(0), &[array, index, item]);
        }
        self.prim(ty, Prim::SeqFreeze, &[array])
    }
}

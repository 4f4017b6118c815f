//! Writes a value of any type into a line of the call trace, with one generated function for each type.
//!
//! Each function adds some text before it recurses, and does nothing once the line is full. So a long,
//! deep or cyclic value takes bounded time.

use super::Translator;
use super::data::Generated;
use super::emit::Dest;
use super::types::{Env, Former, MlType};
use crate::typed::{Helper, TyConDef};
use weft_cps::ir::*;

impl Translator<'_> {
    pub fn string(&mut self, text: &str) -> Value {
        self.out.consts.intern(Type::STRING, ConstKind::Bytes(text.as_bytes().into())).into()
    }

    pub fn add_text(&mut self, line: Value, text: &str) {
        self.add_text_if(line, Value::TRUE, text);
    }

    fn add_text_if(&mut self, line: Value, test: Value, text: &str) {
        let (text, nothing) = (self.string(text), self.string(""));
        let text = self.choose(test, text, nothing);
        self.call_helper(Helper::TraceText, &[line, text], Dest::Here);
    }

    /// An operand has parentheses if it is a constructor with an argument.
    pub fn show(&mut self, line: Value, value: Value, ty: MlType, is_operand: bool) {
        self.call_generated(Generated::Show(ty), &[line, value, is_operand.into()], Dest::Here);
    }

    pub fn define_show(&mut self, func: FuncId, ty: MlType) {
        let start = self.program.vars[self.program.helpers[&Helper::TraceLine]].ty;
        let start = self.types.ground(Env::TOP, start);
        let params = [self.lower(self.types.arrow(start).1), self.lower(ty), Type::BOOL];
        self.define(func, Env::TOP, &params, |this, args| {
            let done = this.aside(|this| this.jump(Cont::RETURN, &[Value::UNIT]));
            this.leave_if_full(args[0], done);
            this.show_body(args[0], args[1], ty, args[2], done);
            this.jump(done, &[]);
        });
    }

    fn leave_if_full(&mut self, line: Value, done: Cont) {
        let is_full = self.call_helper(Helper::TraceIsFull, &[line], Dest::Here);
        self.leave_if(is_full, true, done);
    }

    fn show_body(&mut self, line: Value, value: Value, ty: MlType, is_operand: Value, done: Cont) {
        use TyConDef::*;
        let element = self.types.parts(ty).first().copied().unwrap_or(MlType::UNIT);
        let (helper, value) = match (self.types.def(ty), self.types.def(element)) {
            (Some(Int(_)), _) => (Helper::TraceInt, self.resize(value, Type::I64, true)),
            (Some(Word(_)), _) => (Helper::TraceWord, self.resize(value, Type::I64, false)),
            (Some(Char(_)), _) => (Helper::TraceChar, self.resize(value, Type::I64, false)),
            (Some(Real(32)), _) => (Helper::TraceReal32, value),
            (Some(Real(_)), _) => (Helper::TraceReal64, value),
            (Some(IntInf), _) => (Helper::TraceIntInf, value),
            (Some(Vector), Some(Char(8))) => (Helper::TraceString, value),
            (Some(Vector), _) => return self.show_elements(line, value, element, ["#[", "]"]),
            (Some(Array), Some(Int(_) | Word(_) | Char(_) | Real(_))) => {
                return self.show_elements(line, value, element, ["[|", "|]"]);
            }
            // An array may have elements that were never written, which are safe to read only as numbers.
            (Some(Array), _) => {
                (Helper::TraceArray, self.prim(Type::I64, Prim::SeqLength, &[value]))
            }
            (Some(Ref), _) => {
                let contents = self.argument(crate::typed::Con::REF, value, ty);
                return self.show_application(line, "ref", contents, element, is_operand);
            }
            (Some(List), _) => return self.show_list(line, value, element, done),
            (Some(Bool | Exn | Data { .. }), _) => {
                return self.show_data(line, value, is_operand, done);
            }
            _ if self.types.is_record(ty) => return self.show_fields(line, value, ty),
            _ if self.types.former(ty) == Former::Func => return self.add_text(line, "fn"),
            _ => return self.add_text(line, "_"),
        };
        self.call_helper(helper, &[line, value], Dest::Here);
    }

    fn show_fields(&mut self, line: Value, record: Value, ty: MlType) {
        let (labels, fields) = (self.types.labels(ty).to_vec(), self.types.parts(ty).clone());
        let [open, close] = if labels.is_empty() { ["(", ")"] } else { ["{", "}"] };
        self.add_text(line, open);
        for (index, &field) in fields.iter().enumerate() {
            let label = labels.get(index).map(|label| format!("{label} = ")).unwrap_or_default();
            self.add_text(line, &format!("{}{label}", if index == 0 { "" } else { ", " }));
            let value = self.select(record, index as u32);
            self.show(line, value, field, false);
        }
        self.add_text(line, close);
    }

    fn show_application(&mut self, line: Value, con: &str, arg: Value, ty: MlType, enclose: Value) {
        self.add_text_if(line, enclose, "(");
        self.add_text(line, &format!("{con} "));
        self.show(line, arg, ty, true);
        self.add_text_if(line, enclose, ")");
    }

    fn show_data(&mut self, line: Value, value: Value, is_operand: Value, done: Cont) {
        let cons = self.out.types.cons_of(self.type_of(value)).to_vec();
        let case = |con: Con| {
            let name = self.out.types.cons[con].name.clone();
            let arm = self.aside(|this| {
                if let Some(&ty) = this.data.arguments.get(&con) {
                    let mut arg = this.field(con, value);
                    // A generative exception pairs its argument with a stamp.
                    if this.type_of(arg) != this.lower(ty) {
                        arg = this.select(arg, 1);
                    }
                    this.show_application(line, &name, arg, ty, is_operand);
                } else {
                    this.add_text(line, &name);
                }
                this.jump(done, &[]);
            });
            (Case::Con(con), arm)
        };
        let cases: Vec<_> = cons.into_iter().map(case).collect();
        let default = cases.is_empty().then_some(done);
        self.switch(value, cases, default);
        self.frame.at = self.new_cont(&[]);
    }

    fn show_list(&mut self, line: Value, list: Value, element: MlType, done: Cont) {
        let ty = self.type_of(list);
        let mut cons = self.out.types.cons_of(ty).iter().copied();
        let Some(link) = cons.find(|con| self.data.arguments.contains_key(con)) else {
            return self.add_text(line, "[]");
        };
        self.add_text(line, "[");
        let head = self.new_cont(&[ty, Type::BOOL]);
        self.jump(head, &[list, Value::FALSE]);
        let (rest, is_later) = (self.enter(head), self.func().conts[head].params[1].into());
        self.leave_if_full(line, done);
        let more = self.aside(|this| {
            let pair = this.field(link, rest);
            let (first, rest) = (this.select(pair, 0), this.select(pair, 1));
            this.add_text_if(line, is_later, ", ");
            this.show(line, first, element, false);
            this.jump(head, &[rest, Value::TRUE]);
        });
        let end = self.new_cont(&[]);
        self.switch(rest, vec![(Case::Con(link), more)], Some(end));
        self.frame.at = end;
        self.add_text(line, "]");
    }

    fn show_elements(&mut self, line: Value, seq: Value, element: MlType, brackets: [&str; 2]) {
        self.add_text(line, brackets[0]);
        let length = self.prim(Type::I64, Prim::SeqLength, &[seq]);
        let (head, end) = (self.new_cont(&[Type::I64]), self.new_cont(&[]));
        let (zero, one, ty) = (self.int64(0), self.int64(1), self.lower(element));
        self.jump(head, &[zero]);
        let index = self.enter(head);
        let is_inside = self.compare(CompareOp::SLt, index, length);
        self.leave_if(is_inside, false, end);
        self.leave_if_full(line, end);
        let is_later = self.compare(CompareOp::SLt, zero, index);
        self.add_text_if(line, is_later, ", ");
        let value = self.prim(ty, Prim::SeqGet(0), &[seq, index]);
        self.show(line, value, element, false);
        let next = self.binary(BinaryOp::Add, index, one);
        self.jump(head, &[next]);
        self.frame.at = end;
        self.add_text(line, brackets[1]);
    }
}

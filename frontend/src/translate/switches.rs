//! One test of a decision tree: from a value to the case that it equals.

use super::Translator;
use super::emit::Dest;
use super::types::MlType;
use crate::matching::rows::Key;
use crate::typed::Literal;
use crate::with_stack;
use std::collections::BTreeMap;
use weft_cps::ir::{Case, Cont, Prim, Type, Value, small_int_inf};

/// A string pattern this short is compared in place rather than by a call.
const SHORT_TEXT: usize = 2;

#[derive(Clone, Copy)]
struct TextCase<'a> {
    literal: &'a Literal,
    text: &'a [u32],
    to: Cont,
}

impl Translator<'_> {
    /// Goes to the case that `value` fits, or to `other`.
    pub fn dispatch(&mut self, value: Value, ty: MlType, cases: &[(Key, Cont)], other: Cont) {
        let (on, default) = match cases[0].0 {
            Key::Con(con) => {
                (value, (cases.len() != self.program.siblings(con).len()).then_some(other))
            }
            Key::Length(_) => (self.prim(Type::I64, Prim::SeqLength, &[value]), Some(other)),
            Key::Literal(Literal::Text(_)) => return self.dispatch_text(value, ty, cases, other),
            Key::Literal(Literal::Real(_)) => return self.dispatch_real(value, ty, cases, other),
            Key::Literal(_) if self.type_of(value) == Type::INT_INF => {
                return self.dispatch_int_inf(value, ty, cases, other);
            }
            Key::Literal(_) => (value, Some(other)),
        };
        let case = |&(key, to)| match key {
            Key::Con(con) => (Case::Con(self.matched_con(con, ty)), to),
            Key::Length(length) => (Case::Int(length as u64), to),
            Key::Literal(literal) => {
                let constant = self.literal(literal, ty);
                (Case::Int(self.out.consts.bits_of(constant).expect("an integer")), to)
            }
        };
        let cases = cases.iter().map(case).collect();
        self.switch(on, cases, default);
    }

    fn leave_if_equal(&mut self, value: Value, ty: MlType, literal: &Literal, to: Cont) {
        let (constant, next) = (self.literal(literal, ty), self.new_cont(&[]));
        self.equal(ty, value, constant, Dest::Branch(to, next));
        self.frame.at = next;
    }

    fn dispatch_real(&mut self, value: Value, ty: MlType, cases: &[(Key, Cont)], other: Cont) {
        for &(key, to) in cases {
            let Key::Literal(literal) = key else { unreachable!("the cases have one type") };
            self.leave_if_equal(value, ty, literal, to);
        }
        self.jump(other, &[]);
    }

    fn dispatch_int_inf(&mut self, value: Value, ty: MlType, cases: &[(Key, Cont)], other: Cont) {
        let (small, mut small_cases) = (self.new_cont(&[]), Vec::new());
        let is_small = self.prim(Type::BOOL, Prim::IsSmall, &[value]);
        self.leave_if(is_small, true, small);
        for &(key, to) in cases {
            let Key::Literal(literal @ Literal::Int(number)) = key else {
                unreachable!("the cases have one type")
            };
            match small_int_inf(number) {
                Some(number) => small_cases.push((Case::Int(number as u64), to)),
                None => self.leave_if_equal(value, ty, literal, to),
            }
        }
        self.jump(other, &[]);
        self.frame.at = small;
        let bits = self.prim(Type::I64, Prim::FromSmall, &[value]);
        self.switch(bits, small_cases, Some(other));
    }

    /// Switches on the length, and then on characters until one case is left to compare with.
    fn dispatch_text(&mut self, value: Value, ty: MlType, cases: &[(Key, Cont)], other: Cont) {
        let text_case = |&(key, to)| match key {
            Key::Literal(literal @ Literal::Text(text)) => TextCase { literal, text, to },
            _ => unreachable!("the cases have one type"),
        };
        let length = self.prim(Type::I64, Prim::SeqLength, &[value]);
        let cases = cases.iter().map(text_case);
        let by_length = cases.map(|case| (case.text.len() as u64, case));
        for (cont, cases) in self.group_texts(length, by_length, other) {
            self.frame.at = cont;
            self.narrow_text((value, ty), &cases, 0, true, other);
        }
    }

    /// `cases` have the length of `value` and agree before `from`. If `is_tested`, so does `value`.
    fn narrow_text(
        &mut self,
        (value, ty): (Value, MlType),
        cases: &[TextCase],
        from: usize,
        is_tested: bool,
        other: Cont,
    ) {
        let TextCase { literal, text, to } = cases[0];
        let differs = |&at: &usize| cases.iter().any(|case| case.text[at] != text[at]);
        let at = match (from..text.len()).find(differs) {
            _ if is_tested && from == text.len() => return self.jump(to, &[]),
            at if is_tested && at.unwrap_or(text.len()) - from <= SHORT_TEXT => from,
            Some(at) => at,
            None => {
                let constant = self.literal(literal, ty);
                self.equal(ty, value, constant, Dest::Branch(to, other));
                return;
            }
        };
        let (element, index) = (self.lower(self.types.parts(ty)[0]), self.int64(at));
        let character = self.prim(element, Prim::SeqGet(0), &[value, index]);
        let by_character = cases.iter().map(|case| (u64::from(case.text[at]), *case));
        for (cont, cases) in self.group_texts(character, by_character, other) {
            self.frame.at = cont;
            with_stack(|| {
                self.narrow_text((value, ty), &cases, at + 1, is_tested && at == from, other)
            });
        }
    }

    fn group_texts<'t>(
        &mut self,
        on: Value,
        keyed: impl Iterator<Item = (u64, TextCase<'t>)>,
        other: Cont,
    ) -> Vec<(Cont, Vec<TextCase<'t>>)> {
        let mut groups = BTreeMap::<u64, (Cont, Vec<_>)>::new();
        for (key, case) in keyed {
            groups.entry(key).or_insert_with(|| (self.new_cont(&[]), Vec::new())).1.push(case);
        }
        let cases = groups.iter().map(|(&key, group)| (Case::Int(key), group.0)).collect();
        self.switch(on, cases, Some(other));
        groups.into_values().collect()
    }
}

//! Declarations, and where the values of variables are kept.

use super::Translator;
use super::analysis::{Binding, Body};
use super::captures::{Group, Slot};
use super::emit::Dest;
use super::types::Env;
use crate::typed::{Decl, Var};
use crate::with_stack;
use smallvec::smallvec;
use weft_cps::ir::{Cont, FuncId, Global, Op, Prim, Type, TypeKind, Value, Values};

/// Becomes a global only when another function reads it, so that otherwise it can die.
#[derive(Clone, Copy)]
pub struct TopValue {
    value: Value,
    func: FuncId,
    /// Where the value is first known.
    at: Cont,
    global: Option<Global>,
}

impl Translator<'_> {
    pub fn decl(&mut self, decl: &Decl) {
        let analysis = self.analysis;
        match *decl {
            Decl::Val { pat, expr, .. } if analysis.evaluated.contains(pat) => self.val(pat, expr),
            Decl::Val { pat, .. } => {
                let Some(&function) = analysis.declared.get(&pat) else { return };
                self.make_pack(analysis.group(function));
                let is_thunk = matches!(analysis.functions[function].body, Body::Thunk(..));
                if is_thunk && !self.program.is_inert(pat) {
                    self.force(function, None, Dest::Here);
                }
            }
            Decl::Rec { ref funcs, .. } => {
                let groups = analysis.components.get(&funcs[0].0);
                groups.into_iter().flatten().for_each(|&group| self.make_pack(group));
            }
            Decl::Exception(con) if analysis.is_stamped(con) => {
                let ty = self.stamp_type();
                let stamp = self.prim(ty, Prim::RefNew, &[Value::UNIT]);
                self.frame.locals.insert(Slot::Stamp(con), stamp);
            }
            Decl::Exception(_) => {}
        }
    }

    pub fn bind(&mut self, var: Var, value: Value) {
        if let Binding::Top = self.analysis.bindings[var] {
            let (func, at) = (self.frame.id, self.frame.at);
            self.tops.insert(var, TopValue { value, func, at, global: None });
        } else {
            self.frame.locals.insert(Slot::Var(var), value);
        }
    }

    pub fn top_value(&mut self, var: Var) -> Value {
        let Some(top) = self.tops.get_mut(&var) else {
            // Its pattern is known not to match, so nothing gets this far.
            let ty = self.slot_type(Slot::Var(var), Env::TOP);
            return self.out.consts.undefined(ty);
        };
        let Some(local) = top.value.var().filter(|_| top.func != self.frame.id) else {
            return top.value;
        };
        let home = &mut self.out.funcs[top.func];
        let ty = home.vars[local];
        let global = *top.global.get_or_insert_with(|| {
            let global = self.out.globals.push(ty);
            home.perform(top.at, Op::SetGlobal(global), smallvec![top.value]);
            global
        });
        self.op(ty, Op::GetGlobal(global), &[])
    }

    pub fn slot(&mut self, slot: Slot) -> Value {
        if let Some(&value) = self.frame.locals.get(&slot) {
            return value;
        }
        let group = self.frame.pack.expect("a slot is bound or captured");
        let index = self.analysis.groups[group].packed.binary_search(&slot);
        let pack = self.frame.locals[&Slot::Pack(group)];
        self.select(pack, index.expect("the pack holds what is captured") as u32)
    }

    pub fn slots(&mut self, slots: &[Slot]) -> Values {
        slots.iter().map(|&slot| self.slot(slot)).collect()
    }

    pub fn stamp_type(&mut self) -> Type {
        self.out.types.intern(TypeKind::Ref(smallvec![Type::UNIT]))
    }

    pub fn slot_type(&mut self, slot: Slot, env: Env) -> Type {
        match slot {
            Slot::Var(var) => {
                let ty = self.types.ground(env, self.program.vars[var].ty);
                self.lower(ty)
            }
            Slot::Stamp(_) => self.stamp_type(),
            Slot::Pack(group) => {
                let data = &self.analysis.groups[group];
                let env = self.types.ancestor(env, data.depth);
                if let Some(&ty) = self.functions.pack_types.get(&(group, env)) {
                    return ty;
                }
                let fields =
                    data.packed.iter().map(|&slot| with_stack(|| self.slot_type(slot, env)));
                let kind = TypeKind::Tuple(fields.collect());
                let ty = self.out.types.intern(kind);
                self.functions.pack_types.insert((group, env), ty);
                ty
            }
        }
    }

    pub fn make_pack(&mut self, group: Group) {
        let packed = &self.analysis.groups[group].packed;
        if !packed.is_empty() {
            let fields = self.slots(packed);
            let pack = self.tuple(&fields);
            self.frame.locals.insert(Slot::Pack(group), pack);
        }
    }
}

//! Literals, constructors and exceptions.
//!
//! A datatype gets a constructor when a term first mentions it, so a non-regular one stays finite. The
//! functions that look at every constructor of a type are written last, and again if it gains more.

use super::Translator;
use super::captures::Slot;
use super::emit::Dest;
use super::types::{Env, MlType};
use crate::typed::{self, Literal, TyConDef};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::smallvec;
use weft_cps::ir::*;

#[derive(Default)]
pub struct Instances {
    /// By the type of the value, or for an exception by that of its argument.
    cons: FxHashMap<(typed::Con, MlType), Con>,
    pub arguments: FxHashMap<Con, MlType>,
    /// Each with the number of constructors that its type had when it was last written.
    generated: IndexMap<Generated, (FuncId, Option<usize>), FxBuildHasher>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Generated {
    Equal(MlType),
    ExnName,
    Hash(MlType),
    Show(MlType),
}

impl Translator<'_> {
    pub fn literal(&mut self, literal: &Literal, ty: MlType) -> Value {
        let lowered = self.lower(ty);
        let kind = match literal {
            Literal::Int(value) if lowered == Type::INT_INF => ConstKind::IntInf(value.clone()),
            Literal::Int(value) => {
                return self.int(lowered, i128::try_from(value).expect("a literal fits its type"));
            }
            Literal::Real(text) if lowered == Type::F32 => {
                ConstKind::Bits(text.parse::<f32>().expect("a real literal").to_bits().into())
            }
            Literal::Real(text) => {
                ConstKind::Bits(text.parse::<f64>().expect("a real literal").to_bits())
            }
            Literal::Text(text) if lowered == Type::STRING => {
                ConstKind::Bytes(text.iter().map(|&code| code as u8).collect())
            }
            Literal::Text(text) => {
                ConstKind::Bytes(text.iter().flat_map(|code| code.to_le_bytes()).collect())
            }
        };
        self.out.consts.intern(lowered, kind).into()
    }

    /// The constructor for `con` in type `ty`, where its argument has type `arg`.
    pub fn con(&mut self, con: typed::Con, ty: MlType, arg: Option<MlType>) -> Con {
        let key = match con {
            typed::Con::FALSE => return Con::FALSE,
            typed::Con::TRUE => return Con::TRUE,
            _ => (con, arg.filter(|_| ty == MlType::EXN).unwrap_or(ty)),
        };
        if let Some(&known) = self.data.cons.get(&key) {
            return known;
        }
        let mut fields: TypeList = arg.map(|arg| self.lower(arg)).into_iter().collect();
        if self.analysis.is_stamped(con) {
            fields.insert(0, self.stamp_type());
            fields = smallvec![self.out.types.intern(TypeKind::Tuple(fields))];
        }
        let lowered = self.lower(ty);
        let made = self.out.types.add_con(lowered, self.program.cons[con].name.as_str(), fields);
        self.data.cons.insert(key, made);
        self.data.arguments.extend(arg.map(|arg| (made, arg)));
        made
    }

    /// The constructor that a pattern with `con` tests for in type `ty`.
    pub fn matched_con(&mut self, con: typed::Con, ty: MlType) -> Con {
        let takes_argument = self.program.takes_argument(con);
        let arg = takes_argument.then(|| self.types.argument(self.frame.env, con, ty));
        self.con(con, ty, arg)
    }

    pub fn construct(
        &mut self,
        con: typed::Con,
        ty: MlType,
        arg: Option<(Value, MlType)>,
    ) -> Value {
        let lowered = self.lower(ty);
        let mut fields: Values = arg.map(|arg| arg.0).into_iter().collect();
        if con == typed::Con::REF {
            return self.prim(lowered, Prim::RefNew, &fields);
        }
        if self.analysis.is_stamped(con) {
            fields.insert(0, self.slot(Slot::Stamp(con)));
            fields = smallvec![self.tuple(&fields)];
        }
        let con = self.con(con, ty, arg.map(|arg| arg.1));
        self.op(lowered, Op::Construct(con), &fields)
    }

    pub fn field(&mut self, con: Con, value: Value) -> Value {
        match self.constant(value) {
            Some(ConstKind::Construct(built, fields)) if *built == con => fields[0].into(),
            _ => self.op(self.out.types.cons[con].fields[0], Op::Field(con, 0), &[value]),
        }
    }

    /// The argument of a value that is known to have the constructor `con`.
    pub fn argument(&mut self, con: typed::Con, value: Value, ty: MlType) -> Value {
        if let Some(TyConDef::Ref) = self.types.def(ty) {
            let contents = self.lower(self.types.parts(ty)[0]);
            return self.prim(contents, Prim::RefGet(0), &[value]);
        }
        let matched = self.matched_con(con, ty);
        let field = self.field(matched, value);
        if self.analysis.is_stamped(con) { self.select(field, 1) } else { field }
    }

    /// Leaves for `other` if `exn`, which has the constructor `con`, came from another declaration of it.
    pub fn check_stamp(&mut self, con: typed::Con, exn: Value, other: Cont) {
        let matched = self.matched_con(con, MlType::EXN);
        let field = self.field(matched, exn);
        let stamps = [self.select(field, 0), self.slot(Slot::Stamp(con))];
        let same = self.prim(Type::BOOL, Prim::Identical, &stamps);
        self.leave_if(same, false, other);
    }

    pub fn call_generated(&mut self, job: Generated, args: &[Value], dest: Dest) -> Value {
        let (name, result) = match job {
            Generated::Equal(_) => ("=", Type::BOOL),
            Generated::ExnName => ("exnName", Type::STRING),
            Generated::Hash(_) => ("hash", Type::I64),
            Generated::Show(_) => ("show", Type::UNIT),
        };
        let func = self.data.generated.get(&job).map(|entry| entry.0).unwrap_or_else(|| {
            let func = self.declare(name.into(), Some(result));
            self.data.generated.insert(job, (func, None));
            func
        });
        self.call(Callee::Func(func), args.into(), result, dest)
    }

    /// Writes the generated functions that are missing or out of date. Says if there were any.
    pub fn define_generated(&mut self) -> bool {
        let (mut any, mut index) = (false, 0);
        while let Some((&job, &(func, written))) = self.data.generated.get_index(index) {
            let ty = self.lower(match job {
                Generated::Equal(ty) | Generated::Hash(ty) | Generated::Show(ty) => ty,
                Generated::ExnName => MlType::EXN,
            });
            let cons = self.out.types.cons_of(ty).len();
            if written != Some(cons) && self.is_within_limit() {
                any = true;
                self.data.generated[index].1 = Some(cons);
                let Func { name, results, .. } = &self.out.funcs[func];
                self.out.funcs[func] = Func::new(name.clone(), Pos::default(), results.clone());
                self.span = Default::default();
                match job {
                    Generated::Equal(ml) => self.define(func, Env::TOP, &[ty, ty], |this, args| {
                        this.equality_body(ml, args[0], args[1])
                    }),
                    Generated::Hash(ml) => {
                        self.define(func, Env::TOP, &[ty, Type::I64], |this, args| {
                            this.hash_body(ml, args[0], args[1])
                        })
                    }
                    Generated::Show(ml) => self.define_show(func, ml),
                    Generated::ExnName => {
                        self.define(func, Env::TOP, &[ty], |this, args| this.exn_name_body(args[0]))
                    }
                }
            }
            index += 1;
        }
        any
    }

    fn exn_name_body(&mut self, exn: Value) {
        let cons = self.out.types.cons_of(self.out.exn).to_vec();
        let case = |con| {
            let name = self.string(&self.out.types.cons[con].name.clone());
            (Case::Con(con), self.aside(|this| this.jump(Cont::RETURN, &[name])))
        };
        let cases: Vec<_> = cons.into_iter().map(case).collect();
        if !cases.is_empty() {
            self.switch(exn, cases, None);
        }
    }
}

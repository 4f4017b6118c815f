//! Spreads small tuples, and small datatypes with one constructor, into their fields.
//!
//! The choice is made per type, so it holds everywhere at once: in arguments, results, closures,
//! constructors, globals, `ref`s and arrays. `unit` becomes nothing. Runs first, because it turns the
//! functions inside tuples into arguments that the inliner can see.

mod forms;

use super::edit::values;
use crate::analysis::Reach;
use crate::ir::*;
use cranelift_entity::{PrimaryMap, SecondaryMap};
use forms::Forms;
use smallvec::SmallVec;
use std::ops::Range;

pub fn run(program: &mut Program) {
    let reach = Reach::of(program);
    let forms = Forms::choose(program, &reach);
    let old_globals = std::mem::take(&mut program.globals);
    let add_globals =
        |&ty| forms.of(ty).leaves.iter().map(|&leaf| program.globals.push(leaf)).collect();
    let globals = old_globals.values().map(add_globals).collect();
    let mut spread = Spread {
        forms,
        globals,
        constants: SecondaryMap::new(),
        types: &program.types,
        consts: &mut program.consts,
    };
    for constant in spread.consts.all().filter(|&constant| reach.consts.contains(constant)) {
        spread.constants[constant] = spread.constant(constant);
    }
    for id in reach.funcs {
        let old = &program.funcs[id];
        let func = Func {
            places: old.places.clone(),
            results: spread.forms.leaves(&old.results),
            vars: PrimaryMap::new(),
            conts: PrimaryMap::new(),
            name: old.name.clone(),
            ..*old
        };
        let mut body =
            Body { spread: &mut spread, old, func, vars: SecondaryMap::new(), cont: Cont::ENTRY };
        body.rewrite();
        program.funcs[id] = body.func;
    }
}

struct Spread<'a> {
    forms: Forms,
    types: &'a Types,
    consts: &'a mut Consts,
    globals: PrimaryMap<Global, SmallVec<[Global; 4]>>,
    constants: SecondaryMap<Const, Values>,
}

impl Spread<'_> {
    fn constant(&mut self, constant: Const) -> Values {
        let (kind, form) = (self.consts[constant].clone(), self.forms.of(self.consts.ty(constant)));
        let parts = match kind {
            ConstKind::Construct(con, ref parts) if self.forms.opened.contains(con) => {
                match self.consts[parts[0]].clone() {
                    ConstKind::Undefined => {
                        let leaves = self.forms.leaves(self.forms.con_parts(self.types, con));
                        leaves.iter().map(|&leaf| self.consts.undefined(leaf)).collect()
                    }
                    tuple => self.constant_leaves(tuple.parts()),
                }
            }
            _ => self.constant_leaves(kind.parts()),
        };
        let boxed = || parts.iter().filter_map(|part| part.constant()).collect();
        let kind = match kind {
            ConstKind::Undefined => {
                return form.leaves.iter().map(|&leaf| self.consts.undefined(leaf)).collect();
            }
            _ if form.unboxed => return parts,
            ConstKind::Tuple(_) => ConstKind::Tuple(boxed()),
            ConstKind::Construct(con, _) => ConstKind::Construct(con, boxed()),
            ConstKind::Closure(func, _) => ConstKind::Closure(func, boxed()),
            ConstKind::Bits(_) | ConstKind::IntInf(_) | ConstKind::Bytes(_) => kind,
        };
        Values::from_elem(self.consts.intern(form.leaves[0], kind).into(), 1)
    }

    fn constant_leaves(&self, parts: &[Const]) -> Values {
        parts.iter().flat_map(|&part| self.constants[part].iter().copied()).collect()
    }

    /// Where the leaves of one of these fields lie among the leaves of all.
    fn span(&self, fields: &[Type], index: u32) -> Range<usize> {
        let count = |fields: &[Type]| fields.iter().map(|&ty| self.forms.of(ty).leaves.len()).sum();
        count(&fields[..index as usize])..count(&fields[..=index as usize])
    }
}

struct Body<'a, 'b> {
    spread: &'a mut Spread<'b>,
    old: &'a Func,
    func: Func,
    vars: SecondaryMap<Var, Values>,
    cont: Cont,
}

impl Body<'_, '_> {
    fn rewrite(&mut self) {
        self.func.conts = self
            .old
            .conts
            .values()
            .map(|data| ContData { pos: data.pos, ..ContData::default() })
            .collect();
        for cont in self.old.reverse_postorder() {
            self.cont = cont;
            let data = &self.old.conts[cont];
            for &param in &data.params {
                let leaves: Vars = self
                    .spread
                    .forms
                    .of(self.old.vars[param])
                    .leaves
                    .iter()
                    .map(|&ty| self.func.vars.push(ty))
                    .collect();
                self.vars[param] = values(&leaves);
                self.func.conts[cont].params.extend(leaves);
            }
            for stmt in &data.stmts {
                let leaves = self.stmt(stmt);
                stmt.var.into_iter().for_each(|var| self.vars[var] = leaves.clone());
            }
            self.func.conts[cont].exit = self.exit(data.exit.clone());
        }
    }

    fn type_of(&self, value: Value) -> Type {
        self.spread.consts.type_of(self.old, value)
    }

    fn leaves(&self, args: &[Value]) -> Values {
        let leaves = |arg: &Value| {
            arg.var()
                .map(|var| &self.vars[var])
                .or(arg.constant().map(|constant| &self.spread.constants[constant]))
        };
        args.iter().filter_map(leaves).flatten().copied().collect()
    }

    fn exit(&mut self, mut exit: Exit) -> Exit {
        match &mut exit {
            Exit::Jump { args, .. } => *args = self.leaves(args),
            Exit::Switch { on, .. } if !self.spread.forms.of(self.type_of(*on)).unboxed => {
                *on = self.leaves(&[*on])[0]
            }
            Exit::Switch { .. } => {
                return exit
                    .successors()
                    .next()
                    .map_or(Exit::Unreachable, |to| Exit::Jump { to, args: Values::new() });
            }
            _ => exit.calls_mut().for_each(|call| call.args = self.leaves(&call.args)),
        }
        exit
    }

    fn bind(&mut self, ty: Type, op: Op, args: Values) -> Values {
        Values::from_elem(self.func.bind(self.cont, ty, op, args), 1)
    }

    /// The leaves of the statement's result.
    fn stmt(&mut self, stmt: &Stmt) -> Values {
        let (types, mut args) = (self.spread.types, self.leaves(&stmt.args));
        let ty = stmt.var.map_or(Type::UNIT, |var| self.old.vars[var]);
        let (form, first) = (
            self.spread.forms.of(ty).clone(),
            stmt.args.first().map_or(Type::UNIT, |&arg| self.type_of(arg)),
        );
        match stmt.op {
            Op::Construct(con) if self.spread.forms.opened.contains(con) => {
                args = self.read(first, Op::Select, args, 0..types.cons[con].fields.len());
            }
            Op::Select(index) => {
                return self.read(
                    first,
                    Op::Select,
                    args,
                    self.spread.span(types.fields(first), index),
                );
            }
            Op::Field(con, _) if self.spread.forms.opened.contains(con) => {
                let fields = self.read(
                    first,
                    |at| Op::Field(con, at),
                    args,
                    0..types.cons[con].fields.len(),
                );
                return if form.unboxed {
                    fields
                } else {
                    self.bind(form.leaves[0], Op::Tuple, fields)
                };
            }
            Op::Field(con, index) => {
                return self.read(
                    first,
                    |at| Op::Field(con, at),
                    args,
                    self.spread.span(&self.spread.forms.old_fields[con], index),
                );
            }
            Op::GetGlobal(global) => {
                let globals = self.spread.globals[global].iter().zip(form.leaves);
                return globals
                    .map(|(&global, ty)| {
                        self.func.bind(self.cont, ty, Op::GetGlobal(global), Values::new())
                    })
                    .collect();
            }
            Op::SetGlobal(global) => {
                let globals = self.spread.globals[global].iter().zip(args);
                globals.for_each(|(&global, arg)| {
                    self.func.perform(self.cont, Op::SetGlobal(global), Values::from_elem(arg, 1))
                });
                return Values::new();
            }
            Op::Prim(prim) => match self.prim(prim, ty, first, &args) {
                Some(leaves) => return leaves,
                None if stmt.var.is_none() => {
                    self.func.perform(self.cont, stmt.op, args);
                    return Values::new();
                }
                None => {}
            },
            Op::Fill(con, index) => {
                let fields =
                    self.spread.span(&self.spread.forms.old_fields[con], index).zip(&args[1..]);
                fields.for_each(|(at, &value)| {
                    self.func.perform(
                        self.cont,
                        Op::Fill(con, at as u32),
                        Values::from_slice(&[args[0], value]),
                    )
                });
                return Values::new();
            }
            Op::Tuple | Op::Construct(_) | Op::Closure(_) => {}
        }
        if form.unboxed { args } else { self.bind(form.leaves[0], stmt.op, args) }
    }

    /// Some of the leaves inside a tuple or a constructed value of old type `ty`.
    fn read(
        &mut self,
        ty: Type,
        op: impl Fn(u32) -> Op,
        whole: Values,
        span: Range<usize>,
    ) -> Values {
        let (types, form) = (self.spread.types, self.spread.forms.of(ty));
        if form.unboxed {
            return whole[span].into();
        }
        let fields = if let Op::Field(con, _) = op(0) {
            &types.cons[con].fields
        } else {
            types.fields(form.leaves[0])
        };
        span.map(|at| self.func.bind(self.cont, fields[at], op(at as u32), whole.clone())).collect()
    }

    /// Rewrites the primitives that touch values of any type. `first` is the old type of the first argument.
    fn prim(&mut self, prim: Prim, ty: Type, first: Type, args: &[Value]) -> Option<Values> {
        let types = self.spread.types;
        let (place, at_field): (usize, fn(u16) -> Prim) = match prim {
            Prim::RefGet(_) => (1, Prim::RefGet),
            Prim::RefSet(_) => (1, Prim::RefSet),
            Prim::SeqGet(_) => (2, Prim::SeqGet),
            Prim::SeqSet(_) => (2, Prim::SeqSet),
            Prim::RefNew => {
                let fields = self.box_for_cell(types.fields(ty), &mut args.iter().copied());
                return Some(self.bind(self.spread.forms.of(ty).leaves[0], Op::Prim(prim), fields));
            }
            Prim::Choose => {
                let leaves = self
                    .spread
                    .forms
                    .of(ty)
                    .leaves
                    .iter()
                    .zip(&args[1..])
                    .zip(&args[args.len().div_ceil(2)..]);
                return Some(
                    leaves
                        .map(|((&ty, &yes), &no)| {
                            self.func.bind(
                                self.cont,
                                ty,
                                Op::Prim(prim),
                                Values::from_slice(&[args[0], yes, no]),
                            )
                        })
                        .collect(),
                );
            }
            Prim::ConIndex if self.spread.forms.of(first).unboxed => {
                return Some(Values::from_elem(self.spread.consts.bits(ty, 0), 1));
            }
            Prim::Aliased if self.spread.forms.of(first).unboxed => {
                return Some(Values::from_elem(Value::FALSE, 1));
            }
            Prim::Cast if ty == first => return Some(args.into()),
            Prim::Touch => {
                args.iter().for_each(|&arg| {
                    self.func.perform(self.cont, Op::Prim(prim), Values::from_elem(arg, 1))
                });
                return Some(Values::new());
            }
            _ => return None,
        };
        let (Prim::RefGet(field) | Prim::RefSet(field) | Prim::SeqGet(field) | Prim::SeqSet(field)) =
            prim
        else {
            return None;
        };
        let (before, fields) = types.fields(first)[..=usize::from(field)].split_at(field.into());
        let (place, stored) = args.split_at(place);
        let ops = (self.spread.forms.cell_leaves(types, before).len() as u16..)
            .map(|at| Op::Prim(at_field(at)));
        if let Prim::RefSet(_) | Prim::SeqSet(_) = prim {
            for (op, value) in ops.zip(self.box_for_cell(fields, &mut stored.iter().copied())) {
                self.func.perform(self.cont, op, place.iter().copied().chain([value]).collect());
            }
            return Some(Values::new());
        }
        let leaves = self.spread.forms.cell_leaves(types, fields);
        let loaded: Values = ops
            .zip(leaves)
            .map(|(op, ty)| self.func.bind(self.cont, ty, op, place.into()))
            .collect();
        Some(self.unbox_from_cell(fields, &mut loaded.into_iter()))
    }

    /// Takes the leaves of values of these old types, and gives what a cell holds of them.
    fn box_for_cell(
        &mut self,
        fields: &[Type],
        leaves: &mut impl Iterator<Item = Value>,
    ) -> Values {
        let (types, mut stored) = (self.spread.types, Values::new());
        for &ty in fields {
            let forms = &self.spread.forms;
            if forms.is_boxed_in_cells(types, ty) {
                let parts = leaves.take(forms.of(ty).leaves.len()).collect();
                stored.extend(self.bind(ty, Op::Construct(types.cons_of(ty)[0]), parts));
            } else if forms.of(ty).unboxed {
                stored.extend(self.box_for_cell(&TypeList::from(forms.parts(types, ty)), leaves));
            } else {
                stored.extend(leaves.next());
            }
        }
        stored
    }

    fn unbox_from_cell(
        &mut self,
        fields: &[Type],
        stored: &mut impl Iterator<Item = Value>,
    ) -> Values {
        let (types, mut leaves) = (self.spread.types, Values::new());
        for &ty in fields {
            let forms = &self.spread.forms;
            if forms.is_boxed_in_cells(types, ty) {
                let (con, whole) =
                    (types.cons_of(ty)[0], stored.next().expect("one box was loaded"));
                leaves.extend(self.func.take_apart(
                    self.cont,
                    Op::Construct(con),
                    &types.cons[con].fields,
                    whole,
                ));
            } else if forms.of(ty).unboxed {
                leaves
                    .extend(self.unbox_from_cell(&TypeList::from(forms.parts(types, ty)), stored));
            } else {
                leaves.extend(stored.next());
            }
        }
        leaves
    }
}

//! Returns the parts of a result in registers, when a function builds it and its callers take it apart.
//!
//! A function that returns `NONE` or `SOME x` returns a number for the constructor and then `x`, and each
//! caller builds the value again, which shrinking removes. Functions that tail-call each other change together.

use super::context::Facts;
use super::edit::{Definitions, values, whole_uses};
use crate::analysis::{Reach, components};
use crate::ir::*;
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

const MAX_SLOTS: usize = 6;
const MAX_CONSTRUCTORS: usize = 4;

/// How the values of one type are returned.
#[derive(Clone)]
struct Encoding {
    /// The result that it replaces.
    index: usize,
    ty: Type,
    /// The first holds the number of the variant, if there are several.
    slots: TypeList,
    /// How each variant is built, and the slots of its fields.
    variants: Vec<(Op, SmallVec<[usize; 4]>)>,
}

/// What is known of one result of a group of functions.
#[derive(Clone, Copy, Default)]
struct Evidence {
    /// Some return builds it.
    built: bool,
    /// Some return passes on an object that exists already, which a caller might have to copy.
    passed_on: bool,
    /// How many more callers only take it apart than keep it.
    taken_apart: i32,
}

pub fn run(program: &mut Program) {
    let reach = Reach::of(program);
    let (facts, leaders) = (Facts::of(program, &reach), tail_call_groups(program, &reach));
    let evidence = gather(program, &reach, &leaders);
    let mut encodings = SecondaryMap::<FuncId, Option<Encoding>>::new();
    for &id in &reach.funcs {
        let results = program.funcs[id]
            .results
            .iter()
            .zip(&evidence[leaders[id].expect("each has a group")])
            .enumerate();
        let suitable = results.filter(|(_, (ty, known))| {
            known.built && !known.passed_on && known.taken_apart > 0 && !facts.pinned.contains(**ty)
        });
        encodings[id] =
            suitable.filter_map(|(index, (&ty, _))| Encoding::of(&program.types, index, ty)).next();
    }
    for &id in &reach.funcs {
        let func = &mut program.funcs[id];
        let conts = func.conts.keys();
        let encoder =
            encodings[id].as_ref().map(|encoding| encoding.encoder(func, &mut program.consts));
        for cont in conts {
            let mut exit = std::mem::take(&mut func.conts[cont].exit);
            match &mut exit {
                Exit::Jump { to, .. } if *to == Cont::RETURN => *to = encoder.unwrap_or(*to),
                Exit::Call { call, ret, .. } if ret.is_local() => {
                    let encoding = call.known().and_then(|callee| encodings[callee].as_ref());
                    *ret = encoding.map_or(*ret, |encoding| encoding.decoder(func, *ret));
                }
                _ => {}
            }
            func.conts[cont].exit = exit;
        }
    }
}

/// For each function, one of those that it is linked to by tail calls in either direction.
fn tail_call_groups(program: &Program, reach: &Reach) -> SecondaryMap<FuncId, Option<FuncId>> {
    let mut links = SecondaryMap::<FuncId, Vec<FuncId>>::new();
    for &id in &reach.funcs {
        for data in program.funcs[id].conts.values() {
            if let Exit::Call {
                call: Call { callee: Callee::Func(callee), .. },
                ret: Cont::RETURN,
                ..
            } = data.exit
            {
                links[id].push(callee);
                links[callee].push(id);
            }
        }
    }
    let mut leaders = SecondaryMap::new();
    for group in components(reach.funcs.iter().copied(), |id| &links[id]) {
        group.iter().for_each(|&member| leaders[member] = Some(group[0]));
    }
    leaders
}

fn gather(
    program: &Program,
    reach: &Reach,
    leaders: &SecondaryMap<FuncId, Option<FuncId>>,
) -> SecondaryMap<FuncId, Vec<Evidence>> {
    let leader = |id: FuncId| leaders[id].expect("each has a group");
    let mut evidence = SecondaryMap::<FuncId, Vec<Evidence>>::new();
    reach
        .funcs
        .iter()
        .for_each(|&id| evidence[id] = vec![Evidence::default(); program.funcs[id].results.len()]);
    for &id in &reach.funcs {
        let func = &program.funcs[id];
        let (definitions, mut whole) = (Definitions::of(func), whole_uses(func));
        let mut fixed = Vec::from_iter(reach.escapes(id).then_some(id));
        // Returning a result of the same group again is neither a copy nor a use.
        let mut own_results = SecondaryMap::<Var, Option<usize>>::new();
        for data in func.conts.values() {
            if let Exit::Call { call, ret, .. } = &data.exit
                && call.known().is_some_and(|callee| leader(callee) == leader(id))
            {
                func.conts[*ret]
                    .params
                    .iter()
                    .enumerate()
                    .for_each(|(index, &param)| own_results[param] = Some(index));
            }
        }
        for data in func.conts.values() {
            match &data.exit {
                Exit::Jump { to: Cont::RETURN, args } => {
                    for (index, (known, var)) in evidence[leader(id)]
                        .iter_mut()
                        .zip(args.iter().map(|arg| arg.var()))
                        .enumerate()
                    {
                        let Some(var) = var else { continue };
                        let is_built = whole[var] == 1
                            && definitions.stmt(func, var.into()).is_some_and(|stmt| {
                                stmt.effect(&program.imports) == Effect::Builds
                            });
                        known.built |= is_built;
                        known.passed_on |= !is_built && own_results[var] != Some(index);
                        whole[var] -= u32::from(own_results[var] == Some(index));
                    }
                }
                Exit::Call { call, .. } if call.known().is_some() => {}
                exit => {
                    fixed.extend(exit.calls().filter_map(Call::known));
                    fixed.extend(exit.successors().any(|next| next == Cont::RETURN).then_some(id));
                }
            }
        }
        for data in func.conts.values() {
            if let Exit::Call { call: Call { callee: Callee::Func(callee), .. }, ret, .. } =
                data.exit
            {
                let results = evidence[leader(callee)].iter_mut().zip(&func.conts[ret].params);
                results.for_each(|(known, &param)| {
                    known.taken_apart += if whole[param] == 0 { 1 } else { -1 }
                });
            }
        }
        fixed.into_iter().for_each(|id| {
            evidence[leader(id)].iter_mut().for_each(|known| known.passed_on = true)
        });
    }
    evidence
}

impl Encoding {
    fn of(types: &Types, index: usize, ty: Type) -> Option<Encoding> {
        let variants: Vec<(Op, &[Type])> = match (&types[ty], types.cons_of(ty)) {
            (TypeKind::Tuple(fields), _) => vec![(Op::Tuple, fields)],
            (_, cons) if (1..=MAX_CONSTRUCTORS).contains(&cons.len()) => {
                cons.iter().map(|&con| (Op::Construct(con), &types.cons[con].fields[..])).collect()
            }
            _ => return None,
        };
        let mut slots = TypeList::from_iter((variants.len() > 1).then_some(Type::I64));
        let first = slots.len();
        let mut place = |fields: &[Type]| {
            let mut taken = SmallVec::new();
            for &field in fields {
                let free = (first..slots.len())
                    .find(|slot| slots[*slot] == field && !taken.contains(slot));
                taken.push(free.unwrap_or(slots.len()));
                slots.extend(free.is_none().then_some(field));
            }
            taken
        };
        let variants = variants.into_iter().map(|(op, fields)| (op, place(fields))).collect();
        (slots.len() <= MAX_SLOTS).then_some(Encoding { index, ty, slots, variants })
    }

    /// `items` with the one at `index` replaced by `with`.
    fn spliced<T: Copy>(&self, items: &[T], replaced: usize, with: &[T]) -> SmallVec<[T; 4]> {
        items[..self.index]
            .iter()
            .chain(with)
            .chain(&items[self.index + replaced..])
            .copied()
            .collect()
    }

    /// Ends `from` with a switch to one new continuation per variant, and gives those.
    fn switch(
        &self,
        func: &mut Func,
        from: Cont,
        on: Value,
        case: impl Fn(usize, Op) -> Case,
    ) -> Vec<Cont> {
        if self.variants.len() == 1 {
            return vec![from];
        }
        let cases: Vec<(Case, Cont)> = self
            .variants
            .iter()
            .enumerate()
            .map(|(number, variant)| (case(number, variant.0), func.add_cont([])))
            .collect();
        let arms = cases.iter().map(|case| case.1).collect();
        func.conts[from].exit = Exit::Switch { on, cases, default: None };
        arms
    }

    /// Changes the function's results, and gives a continuation that takes the old ones and returns the new.
    fn encoder(&self, func: &mut Func, consts: &mut Consts) -> Cont {
        let encoder = func.add_cont(func.results.clone());
        func.results = self.spliced(&func.results, 1, &self.slots);
        let results = values(&func.conts[encoder].params);
        let case = |_, op| {
            if let Op::Construct(con) = op {
                Case::Con(con)
            } else {
                unreachable!("a tuple has one variant")
            }
        };
        for (number, (arm, (op, places))) in self
            .switch(func, encoder, results[self.index], case)
            .into_iter()
            .zip(&self.variants)
            .enumerate()
        {
            let mut slots: Values = self.slots.iter().map(|&ty| consts.undefined(ty)).collect();
            if self.variants.len() > 1 {
                slots[0] = consts.bits(Type::I64, number as u64);
            }
            let types: TypeList = places.iter().map(|&slot| self.slots[slot]).collect();
            places
                .iter()
                .zip(func.take_apart(arm, *op, &types, results[self.index]))
                .for_each(|(&slot, field)| slots[slot] = field);
            func.conts[arm].exit =
                Exit::Jump { to: Cont::RETURN, args: self.spliced(&results, 1, &slots) };
        }
        encoder
    }

    /// A continuation that takes the new results and passes the old ones to `ret`.
    fn decoder(&self, func: &mut Func, ret: Cont) -> Cont {
        let decoder = func.add_cont(self.spliced(&func.param_types(ret), 1, &self.slots));
        let results = values(&func.conts[decoder].params);
        let on = results.get(self.index).copied().unwrap_or(Value::UNIT);
        for (arm, (op, places)) in self
            .switch(func, decoder, on, |number, _| Case::Int(number as u64))
            .into_iter()
            .zip(&self.variants)
        {
            let whole = func.bind(
                arm,
                self.ty,
                *op,
                places.iter().map(|&slot| results[self.index + slot]).collect(),
            );
            func.conts[arm].exit =
                Exit::Jump { to: ret, args: self.spliced(&results, self.slots.len(), &[whole]) };
        }
        decoder
    }
}

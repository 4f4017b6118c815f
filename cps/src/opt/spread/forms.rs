//! Decides, type by type, which values lose their box.

use crate::analysis::{Reach, identity_types};
use crate::ir::*;
use crate::opt::edit::{Definitions, use_counts};
use cranelift_entity::{EntitySet, SecondaryMap};
use indexmap::IndexSet;

/// The most values that one unboxed value may become.
const MAX_LEAVES: usize = 4;
/// The same, and the most fields, for a tuple that is only ever passed and returned.
const MAX_TRANSIENT_LEAVES: usize = 12;
const MAX_TRANSIENT_FIELDS: usize = 6;

#[derive(Clone, Default)]
pub struct Form {
    /// The values that one value becomes.
    pub leaves: TypeList,
    /// Whether those are the leaves of its fields, for a tuple or a datatype with one constructor.
    pub unboxed: bool,
}

pub struct Forms {
    forms: SecondaryMap<Type, Option<Form>>,
    /// Each constructor's fields before the pass.
    pub old_fields: SecondaryMap<Con, TypeList>,
    /// Constructors that hold the fields of their boxed tuple in place of the tuple.
    pub opened: EntitySet<Con>,
    forks: bool,
}

struct Chooser<'a> {
    types: &'a mut Types,
    forms: Forms,
    /// Types that must keep their box: pinned ones, `exn`, and those that turn out to hold themselves.
    boxed: EntitySet<Type>,
    stored: EntitySet<Type>,
    visiting: EntitySet<Type>,
}

impl Forms {
    /// Also gives every constructor its new fields.
    pub fn choose(program: &mut Program, reach: &Reach) -> Forms {
        let mut boxed = identity_types(program, &reach.funcs);
        boxed.insert(program.exn);
        let (stored, opened) =
            (stored_types(program, reach), opened_constructors(program, reach, &boxed));
        let mut old_fields = SecondaryMap::new();
        program.types.cons.iter().for_each(|(con, def)| old_fields[con] = def.fields.clone());
        let forms = Forms { forms: SecondaryMap::new(), old_fields, opened, forks: reach.forks };
        let mut chooser =
            Chooser { types: &mut program.types, forms, boxed, stored, visiting: EntitySet::new() };
        chooser.types.all().for_each(|ty| _ = chooser.leaves(&[ty]));
        for con in chooser.types.cons.keys() {
            chooser.types.cons[con].fields = chooser.con_leaves(con);
        }
        chooser.forms
    }

    pub fn of(&self, ty: Type) -> &Form {
        self.forms[ty].as_ref().expect("every old type has a form")
    }

    pub fn leaves(&self, types: &[Type]) -> TypeList {
        types.iter().flat_map(|&ty| self.of(ty).leaves.iter().copied()).collect()
    }

    /// The old types of the values that a constructor is made of.
    pub fn con_parts<'a>(&'a self, types: &'a Types, con: Con) -> &'a [Type] {
        if self.opened.contains(con) {
            types.fields(self.old_fields[con][0])
        } else {
            &self.old_fields[con]
        }
    }

    /// The old types of the values that an unboxed value is made of.
    pub fn parts<'a>(&'a self, types: &'a Types, ty: Type) -> &'a [Type] {
        types.cons_of(ty).first().map_or(types.fields(ty), |&con| self.con_parts(types, con))
    }

    /// Whether an unboxed value gets its box back inside a cell, where a race could tear it. A torn
    /// tuple is harmless, but a datatype, such as a slice, may have an invariant.
    pub fn is_boxed_in_cells(&self, types: &Types, ty: Type) -> bool {
        self.forks && self.of(ty).leaves.len() > 1 && matches!(types[ty], TypeKind::Data(_))
    }

    /// What values of these old types become inside a cell or a sequence.
    pub fn cell_leaves(&self, types: &Types, fields: &[Type]) -> TypeList {
        let leaves = |&ty: &Type| match self.of(ty) {
            _ if self.is_boxed_in_cells(types, ty) => TypeList::from_elem(ty, 1),
            Form { unboxed: true, .. } => self.cell_leaves(types, self.parts(types, ty)),
            form => form.leaves.clone(),
        };
        fields.iter().flat_map(leaves).collect()
    }
}

impl Chooser<'_> {
    fn leaves(&mut self, types: &[Type]) -> TypeList {
        for &ty in types {
            if self.forms.forms[ty].is_none() {
                let form = stacker::maybe_grow(1 << 16, 1 << 22, || self.choose(ty));
                self.forms.forms[ty].get_or_insert(form);
            }
        }
        self.forms.leaves(types)
    }

    fn con_leaves(&mut self, con: Con) -> TypeList {
        let parts = self.forms.con_parts(self.types, con).to_vec();
        self.leaves(&parts)
    }

    fn choose(&mut self, ty: Type) -> Form {
        let single = |ty| Form { leaves: TypeList::from_elem(ty, 1), unboxed: false };
        let kind = match self.types[ty].clone() {
            TypeKind::Tuple(fields) => {
                let leaves = self.leaves(&fields);
                let is_transient =
                    !self.stored.contains(ty) && fields.len() <= MAX_TRANSIENT_FIELDS;
                if leaves.len() <= if is_transient { MAX_TRANSIENT_LEAVES } else { MAX_LEAVES }
                    && !self.boxed.contains(ty)
                {
                    return Form { leaves, unboxed: true };
                }
                TypeKind::Tuple(leaves)
            }
            TypeKind::Data(_) => {
                // Meeting a datatype inside itself settles it as boxed, before the outer visit ends.
                if let &[con] = self.types.cons_of(ty)
                    && !self.boxed.contains(ty)
                    && self.visiting.insert(ty)
                {
                    let leaves = self.con_leaves(con);
                    if leaves.len() <= 1
                        || leaves.len() <= MAX_LEAVES && !self.is_graph_node(ty, con)
                    {
                        return Form { leaves, unboxed: true };
                    }
                }
                return single(ty);
            }
            TypeKind::Func { params, results } => {
                TypeKind::Func { params: self.leaves(&params), results: self.leaves(&results) }
            }
            TypeKind::Cont(params) => TypeKind::Cont(self.leaves(&params)),
            TypeKind::Ref(fields) => TypeKind::Ref(self.cell_leaves(&fields)),
            TypeKind::Seq { fields, mutable } => {
                TypeKind::Seq { fields: self.cell_leaves(&fields), mutable }
            }
            TypeKind::Int(_) | TypeKind::Real(_) | TypeKind::IntInf | TypeKind::Opaque => {
                return single(ty);
            }
        };
        single(self.types.intern(kind))
    }

    /// Whether a `ref` or an array in the value leads to more of its type. Many places point to such a node, and each would
    /// need a copy of its fields.
    fn is_graph_node(&self, ty: Type, con: Con) -> bool {
        const MAX_TYPES: usize = 32;
        let parts = self.forms.con_parts(self.types, con).iter().copied();
        let mut found: IndexSet<Type> = parts
            .filter(|&part| {
                matches!(self.types[part], TypeKind::Ref(_) | TypeKind::Seq { mutable: true, .. })
            })
            .collect();
        for index in 0..MAX_TYPES {
            let Some(&next) = found.get_index(index) else { break };
            let fields = self
                .types
                .cons_of(next)
                .iter()
                .take(MAX_TYPES)
                .flat_map(|&con| &self.forms.old_fields[con]);
            found.extend(fields.chain(self.types.fields(next)));
        }
        found.contains(&ty)
    }

    fn cell_leaves(&mut self, fields: &[Type]) -> TypeList {
        self.leaves(fields);
        self.forms.cell_leaves(self.types, fields)
    }
}

/// The types that are part of another value.
fn stored_types(program: &Program, reach: &Reach) -> EntitySet<Type> {
    let mut stored = EntitySet::new();
    stored.extend(program.types.all().flat_map(|ty| program.types.fields(ty)).copied());
    stored.extend(program.types.cons.values().flat_map(|con| &con.fields).copied());
    for &id in &reach.funcs {
        let (func, captures) = (&program.funcs[id], reach.closures[id].iter().max());
        stored.extend(
            func.params()[..captures.copied().unwrap_or(0)].iter().map(|&param| func.vars[param]),
        );
    }
    stored
}

/// A wide tuple is opened only if the program mostly builds it for its constructor and only takes it apart again.
fn opened_constructors(
    program: &Program,
    reach: &Reach,
    pinned: &EntitySet<Type>,
) -> EntitySet<Con> {
    let (mut votes, mut used_whole) = (SecondaryMap::<Con, i32>::new(), EntitySet::new());
    for func in reach.funcs.iter().map(|&id| &program.funcs[id]) {
        let (definitions, mut other_uses) = (Definitions::of(func), use_counts(func));
        let stmts = || func.conts.values().flat_map(|cont| &cont.stmts);
        stmts()
            .filter(|stmt| matches!(stmt.op, Op::Select(_)))
            .filter_map(|stmt| stmt.args[0].var())
            .for_each(|var| other_uses[var] -= 1);
        for stmt in stmts() {
            match (stmt.op, &stmt.args[..]) {
                (Op::Construct(con), &[field]) => {
                    let is_explicit = field.var().is_none()
                        || definitions.stmt(func, field).is_some_and(|tuple| tuple.op == Op::Tuple);
                    votes[con] += if is_explicit { 1 } else { -1 };
                }
                (Op::Field(con, _), _) => {
                    used_whole.extend(stmt.var.filter(|&var| other_uses[var] > 0).map(|_| con))
                }
                _ => {}
            }
        }
    }
    let is_opened = |&(con, def): &(Con, &ConDef)| match def.fields[..] {
        [field] if !pinned.contains(field) => match &program.types[field] {
            TypeKind::Tuple(fields) => {
                fields.len() <= MAX_LEAVES || votes[con] >= 0 && !used_whole.contains(con)
            }
            _ => false,
        },
        _ => false,
    };
    let mut opened = EntitySet::new();
    opened.extend(program.types.cons.iter().filter(is_opened).map(|(con, _)| con));
    opened
}

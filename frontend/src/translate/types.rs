//! Interned ML types with abbreviations expanded, their instantiation, and their CPS counterparts.

use crate::typed::{self, Con, Label, Ty, TyCon, TyConDef, TyKind};
use crate::with_stack;
use cranelift_entity::{EntityRef, SecondaryMap, entity_impl};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::smallvec;
use std::rc::Rc;
use weft_cps::ir::{Type, TypeKind, Types};

/// Equal types have equal ids. Outside this module every one is ground.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MlType(u32);
entity_impl!(MlType, "ml");

impl MlType {
    pub const UNIT: MlType = MlType(0);
    pub const EXN: MlType = MlType(1);
}

/// Values for the type variables in scope: one link per polymorphic declaration around a point.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Env(u32);
entity_impl!(Env, "env");

impl Env {
    /// Makes every variable `unit`.
    pub const TOP: Env = Env(0);
    /// Leaves every variable alone.
    const OPEN: Env = Env(1);
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct EnvLink {
    parent: Env,
    depth: u32,
    bindings: Box<[(Ty, MlType)]>,
}

/// The labels of a record, in order.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Labels(u32);

impl Labels {
    const TUPLE: Labels = Labels(0);
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Former {
    Param(Ty),
    Apply(TyCon),
    Record(Labels),
    Func,
}

pub struct MlTypes<'a> {
    program: &'a typed::Program,
    kinds: IndexSet<(Former, Rc<[MlType]>), FxBuildHasher>,
    is_open: Vec<bool>,
    interned: SecondaryMap<Ty, Option<MlType>>,
    lowered: SecondaryMap<MlType, Option<Type>>,
    labels: IndexSet<Box<[Label]>, FxBuildHasher>,
    positions: FxHashMap<(Labels, Label), u32>,
    envs: IndexSet<EnvLink, FxBuildHasher>,
    substituted: FxHashMap<(Env, MlType), MlType>,
    /// The variables of enclosing declarations that a datatype mentions. They are extra parameters.
    captured: FxHashMap<TyCon, Vec<Ty>>,
}

impl<'a> MlTypes<'a> {
    pub fn new(program: &'a typed::Program) -> Self {
        let root = |parent| EnvLink { parent, depth: 0, bindings: Box::default() };
        let mut types = MlTypes {
            program,
            kinds: IndexSet::default(),
            is_open: Vec::new(),
            interned: SecondaryMap::new(),
            lowered: SecondaryMap::new(),
            labels: [Box::default()].into_iter().collect(),
            positions: FxHashMap::default(),
            envs: [root(Env::TOP), root(Env::OPEN)].into_iter().collect(),
            substituted: FxHashMap::default(),
            captured: captured_variables(program),
        };
        types.tuple(&[]);
        types.make(Former::Apply(TyCon::EXN), Rc::default());
        types
    }

    /// How many types and substitutions have been made.
    pub fn size(&self) -> usize {
        self.kinds.len() + self.substituted.len()
    }

    pub fn former(&self, ty: MlType) -> Former {
        self.kinds[ty.index()].0
    }

    /// The arguments of a type constructor, the fields of a record, or a function's argument and result.
    pub fn parts(&self, ty: MlType) -> &Rc<[MlType]> {
        &self.kinds[ty.index()].1
    }

    pub fn def(&self, ty: MlType) -> Option<&'a TyConDef> {
        match self.former(ty) {
            Former::Apply(tycon) => Some(&self.program.tycons[tycon].def),
            _ => None,
        }
    }

    pub fn is_record(&self, ty: MlType) -> bool {
        matches!(self.former(ty), Former::Record(_))
    }

    /// The labels of a record; none for a tuple.
    pub fn labels(&self, record: MlType) -> &[Label] {
        match self.former(record) {
            Former::Record(labels) => &self.labels[labels.0 as usize],
            _ => &[],
        }
    }

    /// The argument and result of a function type.
    pub fn arrow(&self, ty: MlType) -> (MlType, MlType) {
        assert!(self.former(ty) == Former::Func, "only functions are applied");
        (self.parts(ty)[0], self.parts(ty)[1])
    }

    pub fn tuple(&mut self, fields: &[MlType]) -> MlType {
        self.make(Former::Record(Labels::TUPLE), fields.into())
    }

    /// The position and type of a field of `record`.
    pub fn field(&self, record: MlType, label: Label) -> (u32, MlType) {
        let position = match (self.former(record), label) {
            (Former::Record(Labels::TUPLE), Label::Index(index)) => index,
            (Former::Record(labels), _) => self.positions[&(labels, label)],
            _ => panic!("only records have fields"),
        };
        (position, self.parts(record)[position as usize])
    }

    /// What `ty` is in `env`.
    pub fn ground(&mut self, env: Env, ty: Ty) -> MlType {
        let ty = self.intern(ty);
        self.substitute(env, ty)
    }

    /// The type of the argument of `con` in a value of type `ty`. An exception's depends on `env`.
    pub fn argument(&mut self, env: Env, con: Con, ty: MlType) -> MlType {
        let (data, args) = (&self.program.cons[con], self.parts(ty).clone());
        let env = match &self.program.tycons[data.tycon].def {
            TyConDef::List => return self.tuple(&[args[0], ty]),
            TyConDef::Ref => return args[0],
            TyConDef::Data { params, .. } => {
                let captured = self.captured.get(&data.tycon).cloned().unwrap_or_default();
                self.extend(Env::TOP, params.iter().chain(&captured), &args)
            }
            _ => env,
        };
        self.ground(env, data.arg.expect("the constructor takes an argument"))
    }

    /// The part of `env` that belongs to the outermost `depth` polymorphic declarations.
    pub fn ancestor(&self, mut env: Env, depth: u32) -> Env {
        if depth == 0 {
            return Env::TOP;
        }
        while self.envs[env.index()].depth > depth {
            env = self.envs[env.index()].parent;
        }
        env
    }

    /// Extends `outer` with the values of `params` that turn a declared type into the type of a use.
    pub fn instantiate(&mut self, outer: Env, params: &[Ty], used: Option<(Ty, MlType)>) -> Env {
        let mut found = FxHashMap::default();
        let mut pending = Vec::from_iter(used.map(|(declared, ty)| (self.intern(declared), ty)));
        while let Some((generic, ty)) = pending.pop() {
            if self.is_open[generic.index()] && found.insert(generic, ty).is_none() {
                let parts = self.parts(generic).iter().zip(self.parts(ty).iter());
                pending.extend(parts.map(|(&generic, &ty)| (generic, ty)));
            }
        }
        let value = |&param| found.get(&self.intern(param)).copied().unwrap_or(MlType::UNIT);
        let args: Vec<_> = params.iter().map(value).collect();
        self.extend(outer, params.iter(), &args)
    }

    /// The CPS type of `ty`. A datatype starts with no constructors.
    pub fn lower(&mut self, ty: MlType, out: &mut Types) -> Type {
        if let Some(lowered) = self.lowered[ty] {
            return lowered;
        }
        let lowered = with_stack(|| self.lower_new(ty, out));
        self.lowered[ty] = Some(lowered);
        lowered
    }

    fn lower_new(&mut self, ty: MlType, out: &mut Types) -> Type {
        let (former, parts) = self.kinds[ty.index()].clone();
        let mut lower = |part: &MlType| self.lower(*part, out);
        let kind = match former {
            Former::Param(_) => unreachable!("only ground types are lowered"),
            Former::Record(_) => TypeKind::Tuple(parts.iter().map(lower).collect()),
            Former::Func => {
                let (params, results) = (smallvec![lower(&parts[0])], smallvec![lower(&parts[1])]);
                TypeKind::Func { params, results }
            }
            Former::Apply(tycon) => {
                let data = &self.program.tycons[tycon];
                let mut fields = || parts.iter().map(|part| self.lower(*part, out)).collect();
                match data.def {
                    TyConDef::Int(bits) | TyConDef::Word(bits) | TyConDef::Char(bits) => {
                        TypeKind::Int(container_bits(bits))
                    }
                    TyConDef::Real(bits) => TypeKind::Real(bits),
                    TyConDef::IntInf => TypeKind::IntInf,
                    TyConDef::Bool => return Type::BOOL,
                    TyConDef::Ref => TypeKind::Ref(fields()),
                    TyConDef::Array => TypeKind::Seq { fields: fields(), mutable: true },
                    TyConDef::Vector => TypeKind::Seq { fields: fields(), mutable: false },
                    TyConDef::Cont => TypeKind::Cont(fields()),
                    TyConDef::Opaque => TypeKind::Opaque,
                    TyConDef::List | TyConDef::Exn | TyConDef::Data { .. } => {
                        return out.add_data(data.name.as_str());
                    }
                    TyConDef::Alias { .. } | TyConDef::Abstract => {
                        panic!("the type `{}` has no definition", data.name)
                    }
                }
            }
        };
        out.intern(kind)
    }

    fn make(&mut self, former: Former, parts: Rc<[MlType]>) -> MlType {
        let is_open = matches!(former, Former::Param(_))
            || parts.iter().any(|part| self.is_open[part.index()]);
        let (index, is_new) = self.kinds.insert_full((former, parts));
        if is_new {
            self.is_open.push(is_open);
        }
        MlType::new(index)
    }

    fn intern(&mut self, ty: Ty) -> MlType {
        if let Some(interned) = self.interned[ty] {
            return interned;
        }
        let interned = with_stack(|| self.intern_new(ty));
        self.interned[ty] = Some(interned);
        interned
    }

    fn intern_new(&mut self, ty: Ty) -> MlType {
        let program = self.program;
        let (former, parts) = match &program.types[ty] {
            TyKind::Link(next) => return self.intern(*next),
            TyKind::Var => (Former::Param(ty), Rc::default()),
            TyKind::Func(a, b) => (Former::Func, [self.intern(*a), self.intern(*b)].into()),
            TyKind::Tuple(fields) => {
                (Former::Record(Labels::TUPLE), fields.iter().map(|&ty| self.intern(ty)).collect())
            }
            TyKind::Record(fields) => {
                let labels = self.intern_labels(fields.iter().map(|f| f.0.into()).collect());
                (Former::Record(labels), fields.iter().map(|field| self.intern(field.1)).collect())
            }
            TyKind::Apply(tycon, args) => {
                let captured = self.captured.get(tycon).cloned().unwrap_or_default();
                let args: Rc<[_]> =
                    args.iter().chain(&captured).map(|&ty| self.intern(ty)).collect();
                if let TyConDef::Alias { params, body } = &program.tycons[*tycon].def {
                    let env = self.extend(Env::OPEN, params.iter(), &args);
                    return self.ground(env, *body);
                }
                (Former::Apply(*tycon), args)
            }
        };
        self.make(former, parts)
    }

    fn intern_labels(&mut self, labels: Box<[Label]>) -> Labels {
        if labels.iter().zip(0..).all(|(&label, index)| label == Label::Index(index)) {
            return Labels::TUPLE;
        }
        let (index, is_new) = self.labels.insert_full(labels);
        let id = Labels(index as u32);
        if is_new {
            self.positions.extend(self.labels[index].iter().zip(0..).map(|(&l, n)| ((id, l), n)));
        }
        id
    }

    fn extend<'p>(
        &mut self,
        parent: Env,
        params: impl Iterator<Item = &'p Ty>,
        args: &[MlType],
    ) -> Env {
        let bind = |(&param, &arg)| (representative(self.program, param), arg);
        let mut bindings: Box<[_]> = params.zip(args).map(bind).collect();
        if bindings.is_empty() {
            return parent;
        }
        bindings.sort_by_key(|binding| binding.0);
        let depth = self.envs[parent.index()].depth + 1;
        Env::new(self.envs.insert_full(EnvLink { parent, depth, bindings }).0)
    }

    fn substitute(&mut self, env: Env, ty: MlType) -> MlType {
        if !self.is_open[ty.index()] || env == Env::OPEN {
            return ty;
        }
        if let Some(&known) = self.substituted.get(&(env, ty)) {
            return known;
        }
        let (former, parts) = self.kinds[ty.index()].clone();
        let result = with_stack(|| match former {
            Former::Param(_) if env == Env::TOP => MlType::UNIT,
            Former::Param(param) => {
                let link = &self.envs[env.index()];
                match link.bindings.binary_search_by_key(&param, |binding| binding.0) {
                    Ok(index) => link.bindings[index].1,
                    Err(_) => self.substitute(link.parent, ty),
                }
            }
            _ => {
                let parts = parts.iter().map(|&part| self.substitute(env, part)).collect();
                self.make(former, parts)
            }
        });
        self.substituted.insert((env, ty), result);
        result
    }
}

/// The width of the machine integer that holds one of `bits` bits.
pub fn container_bits(bits: u8) -> u8 {
    bits.next_power_of_two().max(8)
}

fn representative(program: &typed::Program, mut ty: Ty) -> Ty {
    while let TyKind::Link(next) = program.types[ty] {
        ty = next;
    }
    ty
}

/// For each type constructor, the free type variables of its definition and of those that it uses.
fn captured_variables(program: &typed::Program) -> FxHashMap<TyCon, Vec<Ty>> {
    let mut users = SecondaryMap::<TyCon, Vec<TyCon>>::new();
    let mut found = Vec::new();
    let mut seen = FxHashSet::default();
    for (tycon, data) in &program.tycons {
        let (params, mut pending) = match &data.def {
            TyConDef::Alias { params, body } => (params, vec![*body]),
            TyConDef::Data { params, cons } => {
                (params, cons.iter().filter_map(|&con| program.cons[con].arg).collect())
            }
            _ => continue,
        };
        seen.clear();
        seen.extend(params.iter().map(|&param| representative(program, param)));
        while let Some(ty) = pending.pop() {
            match &program.types[ty] {
                _ if !seen.insert(ty) => {}
                TyKind::Var => found.push((tycon, ty)),
                TyKind::Link(next) => pending.push(*next),
                TyKind::Func(arg, result) => pending.extend([arg, result]),
                TyKind::Tuple(fields) => pending.extend(fields),
                TyKind::Record(fields) => pending.extend(fields.iter().map(|field| field.1)),
                TyKind::Apply(used, args) => {
                    users[*used].push(tycon);
                    pending.extend(args);
                }
            }
        }
    }
    let mut captured = FxHashMap::<TyCon, Vec<Ty>>::default();
    while let Some((tycon, variable)) = found.pop() {
        let variables = captured.entry(tycon).or_default();
        if !variables.contains(&variable) {
            variables.push(variable);
            found.extend(users[tycon].iter().map(|&user| (user, variable)));
        }
    }
    captured
}

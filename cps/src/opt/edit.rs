//! Small edits and queries that several passes share.

use crate::analysis::Cfg;
use crate::ir::*;
use cranelift_entity::SecondaryMap;

/// How a value was built, if that is known.
pub struct Built {
    /// `Tuple`, `Construct` or `Closure`.
    pub op: Op,
    pub parts: Values,
}

impl Built {
    pub fn of_const(consts: &Consts, constant: Const) -> Option<Built> {
        let op = match consts[constant] {
            ConstKind::Tuple(_) => Op::Tuple,
            ConstKind::Construct(con, _) => Op::Construct(con),
            ConstKind::Closure(func, _) => Op::Closure(func),
            _ => return None,
        };
        Some(Built {
            op,
            parts: consts[constant].parts().iter().map(|&part| part.into()).collect(),
        })
    }

    /// The constant that this is, if all its parts are constants.
    pub fn as_const(op: Op, parts: &[Value]) -> Option<ConstKind> {
        let parts = || parts.iter().map(|part| part.constant()).collect::<Option<Box<[Const]>>>();
        match op {
            Op::Tuple => parts().map(ConstKind::Tuple),
            Op::Construct(con) => parts().map(|parts| ConstKind::Construct(con, parts)),
            Op::Closure(func) => parts().map(|parts| ConstKind::Closure(func, parts)),
            _ => None,
        }
    }
}

/// Where each variable of a function is defined. Stale once statements move.
pub struct Definitions(SecondaryMap<Var, (Cont, u32)>);

const PARAMETER: u32 = u32::MAX;

impl Definitions {
    pub fn of(func: &Func) -> Definitions {
        let mut places = SecondaryMap::with_default((Cont::RETURN, PARAMETER));
        places.resize(func.vars.len());
        for (cont, data) in func.conts.iter() {
            data.params.iter().for_each(|&param| places[param] = (cont, PARAMETER));
            for (index, stmt) in data.stmts.iter().enumerate() {
                stmt.var.into_iter().for_each(|var| places[var] = (cont, index as u32));
            }
        }
        Definitions(places)
    }

    pub fn cont(&self, var: Var) -> Cont {
        self.0[var].0
    }

    /// `None` for a constant or a parameter.
    pub fn stmt<'a>(&self, func: &'a Func, value: Value) -> Option<&'a Stmt> {
        let (cont, index) = self.0[value.var()?];
        func.conts[cont].stmts.get(index as usize)
    }

    pub fn built(&self, func: &Func, consts: &Consts, value: Value) -> Option<Built> {
        if let Some(constant) = value.constant() {
            return Built::of_const(consts, constant);
        }
        let stmt = self
            .stmt(func, value)
            .filter(|stmt| matches!(stmt.op, Op::Tuple | Op::Construct(_) | Op::Closure(_)))?;
        Some(Built { op: stmt.op, parts: stmt.args.clone() })
    }
}

/// How often each variable is used.
pub fn use_counts(func: &Func) -> SecondaryMap<Var, u32> {
    let mut counts = SecondaryMap::new();
    counts.resize(func.vars.len());
    func.conts
        .values()
        .flat_map(ContData::used)
        .filter_map(Value::var)
        .for_each(|var| counts[var] += 1);
    counts
}

/// How often each variable is used other than to read a field, test its constructor, call it or pass it on to itself.
pub fn whole_uses(func: &Func) -> SecondaryMap<Var, u32> {
    let mut counts = SecondaryMap::<Var, u32>::new();
    let mut count = |value: &Value| value.var().into_iter().for_each(|var| counts[var] += 1);
    for data in func.conts.values() {
        data.stmts
            .iter()
            .filter(|stmt| !matches!(stmt.op, Op::Select(_) | Op::Field(..)))
            .flat_map(|stmt| &stmt.args)
            .for_each(&mut count);
        match &data.exit {
            Exit::Jump { to, args } => {
                let params = &func.conts[*to].params;
                args.iter()
                    .enumerate()
                    .filter(|(index, arg)| params.get(*index).copied() != arg.var())
                    .for_each(|(_, arg)| count(arg));
            }
            exit => exit
                .calls()
                .flat_map(|call| &call.args[usize::from(call.callee == Callee::Closure)..])
                .for_each(&mut count),
        }
    }
    counts
}

/// Names each stretch of continuations that no call interrupts by its first.
pub fn stretches(func: &Func, cfg: &Cfg) -> SecondaryMap<Cont, Cont> {
    let mut stretch = SecondaryMap::with_default(Cont::RETURN);
    for &cont in &cfg.order {
        let mut sources = cfg.preds[cont]
            .iter()
            .map(|&pred| func.conts[pred].exit.calls().next().is_none().then_some(stretch[pred]));
        let first =
            sources.next().flatten().filter(|&first| sources.all(|source| source == Some(first)));
        stretch[cont] = first.unwrap_or(cont);
    }
    stretch
}

/// `var = value`, which shrinking removes.
pub fn copy(var: Var, value: Value) -> Stmt {
    Stmt { var: Some(var), op: Op::Prim(Prim::Cast), args: Values::from_elem(value, 1) }
}

pub fn values(vars: &[Var]) -> Values {
    vars.iter().map(|&var| var.into()).collect()
}

/// Keeps the items whose index passes `keep`.
pub fn retain_indexed<A: smallvec::Array>(
    items: &mut smallvec::SmallVec<A>,
    keep: impl Fn(usize) -> bool,
) {
    let mut indices = 0..;
    items.retain(|_| indices.next().is_some_and(&keep));
}

impl Func {
    pub(crate) fn param_types(&self, cont: Cont) -> TypeList {
        self.conts[cont].params.iter().map(|&param| self.vars[param]).collect()
    }

    /// A continuation that only hands parameters of these types on to `to`.
    pub(super) fn add_forwarder(&mut self, types: TypeList, to: Cont) -> Cont {
        let cont = self.add_cont(types);
        self.conts[cont].exit = Exit::Jump { to, args: values(&self.conts[cont].params) };
        self.conts[cont].pos = self.conts[to].pos;
        cont
    }

    /// Makes every edge from `from` to the local `to` end in a jump, and gives the jumping continuation.
    pub(super) fn jumping_edge(&mut self, from: Cont, to: Cont) -> Cont {
        if matches!(self.conts[from].exit, Exit::Jump { .. }) {
            return from;
        }
        let edge = self.add_forwarder(self.param_types(to), to);
        self.conts[from].exit.retarget(|next| if next == to { edge } else { next });
        edge
    }

    /// Sends the edges that enter a loop through a new continuation, which jumps to `header`.
    pub(super) fn add_preheader(&mut self, cfg: &Cfg, header: Cont) -> Cont {
        let before = self.add_forwarder(self.param_types(header), header);
        for pred in cfg.distinct_preds(header).filter(|&pred| cfg.rank(pred) < cfg.rank(header)) {
            self.conts[pred].exit.retarget(|next| if next == header { before } else { next });
        }
        before
    }

    pub(super) fn jump_args(&mut self, cont: Cont) -> &mut Values {
        let Exit::Jump { args, .. } = &mut self.conts[cont].exit else {
            panic!("{cont} does not jump")
        };
        args
    }

    /// Moves the body to a new continuation, which takes the same parameters and which the entry jumps to.
    pub(super) fn split_entry(&mut self) -> Cont {
        let (types, body) =
            (self.param_types(Cont::ENTRY), std::mem::take(&mut self.conts[Cont::ENTRY]));
        let to = self.conts.push(body);
        let params: Vars = types.into_iter().map(|ty| self.vars.push(ty)).collect();
        self.conts[Cont::ENTRY] = ContData {
            exit: Exit::Jump { to, args: values(&params) },
            params,
            stmts: Vec::new(),
            pos: self.pos,
        };
        to
    }

    pub(crate) fn size(&self) -> usize {
        self.conts.values().map(|cont| cont.work().count() + 1).sum()
    }
}

impl Func {
    /// Reads, at the end of `cont`, the fields of a value that `built_by` (`Tuple` or `Construct`) made.
    pub(super) fn take_apart(
        &mut self,
        cont: Cont,
        built_by: Op,
        types: &[Type],
        whole: Value,
    ) -> Values {
        let read = |index| {
            if let Op::Construct(con) = built_by {
                Op::Field(con, index)
            } else {
                Op::Select(index)
            }
        };
        (0..)
            .zip(types)
            .map(|(index, &ty)| self.bind(cont, ty, read(index), Values::from_elem(whole, 1)))
            .collect()
    }
}

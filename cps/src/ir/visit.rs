//! Ways to reach the values, calls and continuations that a term names.

use super::{Call, Callee, Case, Con, Cont, ContData, Exit, FuncId, Op, Prim, Value, Var};

impl ContData {
    pub fn is_marked_cold(&self) -> bool {
        self.stmts.iter().any(|stmt| stmt.op == Op::Prim(Prim::Cold))
    }

    /// Its parameters and the results of its statements.
    pub fn defined(&self) -> impl Iterator<Item = Var> + '_ {
        self.params.iter().copied().chain(self.stmts.iter().filter_map(|stmt| stmt.var))
    }

    pub fn used(&self) -> impl Iterator<Item = Value> + '_ {
        self.stmts.iter().flat_map(|stmt| stmt.args.iter().copied()).chain(self.exit.values())
    }

    pub fn used_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.stmts.iter_mut().flat_map(|stmt| &mut stmt.args).chain(self.exit.values_mut())
    }
}

impl Call {
    /// The closure that it calls, unless it names a function.
    pub fn closure(&self) -> Option<Value> {
        match self.callee {
            Callee::Func(_) => None,
            Callee::Closure | Callee::Capture => Some(self.args[0]),
            Callee::Resume => Some(self.args[1]),
        }
    }

    /// The function that it names, if it names one.
    pub fn known(&self) -> Option<FuncId> {
        if let Callee::Func(callee) = self.callee { Some(callee) } else { None }
    }
}

impl Exit {
    /// Every continuation that control may go to, once per mention, `RETURN` and `RAISE` included.
    pub fn successors(&self) -> impl DoubleEndedIterator<Item = Cont> + '_ {
        let (cases, others) = match self {
            Exit::Jump { to, .. } => (&[][..], [Some(*to), None, None]),
            Exit::Switch { cases, default, .. } => (&cases[..], [*default, None, None]),
            Exit::Call { ret, exn, .. } => (&[][..], [Some(*ret), Some(*exn), None]),
            Exit::Fork(fork) => (&[][..], [Some(fork.unstolen), Some(fork.joined), Some(fork.exn)]),
            Exit::Unreachable => (&[][..], [None; 3]),
        };
        cases.iter().map(|case| case.1).chain(others.into_iter().flatten())
    }

    pub fn retarget(&mut self, mut target: impl FnMut(Cont) -> Cont) {
        let mut update = |cont: &mut Cont| *cont = target(*cont);
        match self {
            Exit::Jump { to, .. } => update(to),
            Exit::Switch { cases, default, .. } => {
                cases.iter_mut().map(|case| &mut case.1).chain(default).for_each(update)
            }
            Exit::Call { ret, exn, .. } => [ret, exn].into_iter().for_each(update),
            Exit::Fork(fork) => {
                [&mut fork.unstolen, &mut fork.joined, &mut fork.exn].into_iter().for_each(update)
            }
            Exit::Unreachable => {}
        }
    }

    pub fn values(&self) -> impl Iterator<Item = Value> + '_ {
        let (first, second): (&[Value], &[Value]) = match self {
            Exit::Jump { args, .. } => (args, &[]),
            Exit::Switch { on, .. } => (std::slice::from_ref(on), &[]),
            Exit::Call { call, .. } => (&call.args, &[]),
            Exit::Fork(fork) => (&fork.left.args, &fork.right.args),
            Exit::Unreachable => (&[], &[]),
        };
        first.iter().chain(second).copied()
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let (first, second): (&mut [Value], &mut [Value]) = match self {
            Exit::Jump { args, .. } => (args, &mut []),
            Exit::Switch { on, .. } => (std::slice::from_mut(on), &mut []),
            Exit::Call { call, .. } => (&mut call.args, &mut []),
            Exit::Fork(fork) => (&mut fork.left.args, &mut fork.right.args),
            Exit::Unreachable => (&mut [], &mut []),
        };
        first.iter_mut().chain(second)
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        let calls = match self {
            Exit::Call { call, .. } => [Some(call), None],
            Exit::Fork(fork) => [Some(&fork.left), Some(&fork.right)],
            _ => [None, None],
        };
        calls.into_iter().flatten()
    }

    pub fn calls_mut(&mut self) -> impl Iterator<Item = &mut Call> {
        let calls = match self {
            Exit::Call { call, .. } => [Some(call), None],
            Exit::Fork(fork) => [Some(&mut fork.left), Some(&mut fork.right)],
            _ => [None, None],
        };
        calls.into_iter().flatten()
    }

    pub fn branch(test: Value, yes: Cont, no: Cont) -> Exit {
        Exit::Switch {
            on: test,
            cases: vec![(Case::Con(Con::TRUE), yes), (Case::Con(Con::FALSE), no)],
            default: None,
        }
    }

    /// The test and the two targets of a switch on a `bool`.
    pub fn as_branch(&self) -> Option<(Value, Cont, Cont)> {
        let Exit::Switch { on, cases, default } = self else { return None };
        let other = cases.get(1).map(|case| case.1).or(*default)?;
        match *cases.first()? {
            (Case::Con(Con::TRUE), yes) => Some((*on, yes, other)),
            (Case::Con(Con::FALSE), no) => Some((*on, other, no)),
            _ => None,
        }
    }

    pub fn is_tail_call(&self) -> bool {
        matches!(self, Exit::Call { ret: Cont::RETURN, exn: Cont::RAISE, .. })
    }
}

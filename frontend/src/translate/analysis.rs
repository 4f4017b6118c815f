//! Decides, once for all instances, what each variable is, what is dead, and what each function captures.
//!
//! Declarations are classified in order and then walked backwards, so that a pure one that nothing uses
//! is never looked into.

use super::captures::{self, Group, Groups, Slot};
use crate::source::Span;
use crate::typed::*;
use crate::with_stack;
use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Function(u32);
entity_impl!(Function, "function");

#[derive(Clone, Copy, Default)]
pub enum Binding {
    /// A value in a function, or in a top-level expression.
    #[default]
    Local,
    /// The value of a top-level declaration.
    Top,
    /// Another name for an expression that needs no evaluation and is not itself an alias.
    Alias(Expr),
    Function(Function),
}

pub struct FunctionData<'a> {
    pub body: Body,
    pub params: &'a [Ty],
    pub span: Span,
    /// Set once the body has been walked.
    pub group: Option<Group>,
}

pub enum Body {
    /// Nested `fn`s, of which all but the last have one rule, with inert patterns.
    Clauses(SmallVec<[Match; 2]>),
    /// A polymorphic binding. It is non-expansive, so each use may evaluate it again.
    Thunk(Pat, Expr),
}

#[derive(Default)]
pub struct Analysis<'a> {
    pub bindings: SecondaryMap<Var, Binding>,
    pub used: EntitySet<Var>,
    pub functions: PrimaryMap<Function, FunctionData<'a>>,
    pub groups: Groups,
    pub anonymous: FxHashMap<Expr, Function>,
    /// The patterns of the `val`s to evaluate in place.
    pub evaluated: EntitySet<Pat>,
    /// The `val`s that are functions or thunks.
    pub declared: FxHashMap<Pat, Function>,
    /// The groups of each `val rec`, by its first variable, each after those that it calls.
    pub components: FxHashMap<Var, Vec<Group>>,
    /// The exceptions whose declaration may run twice, with its level.
    stamped: FxHashMap<Con, u32>,
    /// Whether one call may return twice. Threads capture continuations too, but resume each once.
    pub resumes_twice: bool,
    /// Whether live code changes the rounding mode.
    pub sets_rounding: bool,
}

impl<'a> Analysis<'a> {
    pub fn of(program: &'a Program) -> Self {
        let mut walker = Walker {
            program,
            found: Analysis::default(),
            levels: SecondaryMap::new(),
            free: vec![FxHashSet::default()],
            depth: 0,
            loops: 0,
        };
        program.decls.iter().for_each(|decl| walker.classify(decl, 0));
        program.helpers.values().for_each(|&helper| walker.use_var(helper));
        program.decls.iter().rev().for_each(|decl| walker.decl(decl));
        let Walker { mut found, .. } = walker;
        let group_of = |slot| match slot {
            Slot::Var(var) => match found.bindings[var] {
                Binding::Function(function) => found.functions[function].group,
                _ => None,
            },
            _ => None,
        };
        found.groups.resolve(&group_of);
        found
    }

    /// What `expr` stands for, if it is an alias.
    pub fn resolve(&self, program: &Program, expr: Expr) -> Expr {
        match program.exprs[expr].kind {
            ExprKind::Var(var) if let Binding::Alias(target) = self.bindings[var] => target,
            _ => expr,
        }
    }

    /// Whether values of the exception `con` carry a stamp that tells its declarations apart.
    pub fn is_stamped(&self, con: Con) -> bool {
        self.stamped.contains_key(&con)
    }

    pub fn group(&self, function: Function) -> Group {
        self.functions[function].group.expect("a function that is used has been walked")
    }
}

struct Walker<'a> {
    program: &'a Program,
    found: Analysis<'a>,
    /// 0 for top-level declarations, 1 inside their expressions, and one more for each function.
    levels: SecondaryMap<Var, u32>,
    /// What each open level uses from the levels outside it.
    free: Vec<FxHashSet<Slot>>,
    /// How many polymorphic declarations are open.
    depth: u32,
    loops: u32,
}

impl<'a> Walker<'a> {
    fn level(&self) -> u32 {
        self.free.len() as u32
    }

    fn bind(&mut self, pat: Pat, binding: Binding, level: u32) {
        self.program.each_bound(pat, |var| {
            self.found.bindings[var] = binding;
            self.levels[var] = level;
        });
    }

    fn add_function(&mut self, body: Body, params: &'a [Ty], expr: Expr) -> Function {
        let span = self.program.exprs[expr].span;
        self.found.functions.push(FunctionData { body, params, span, group: None })
    }

    fn add_named(&mut self, expr: Expr, params: &'a [Ty]) -> Function {
        let program = self.program;
        let (mut chain, mut body) = (SmallVec::new(), expr);
        while let ExprKind::Fn(rules) = program.exprs[body].kind {
            chain.push(rules);
            match &program.matches[rules].rules[..] {
                [Rule { pats, guard: None, body: inner }]
                    if pats.iter().all(|&pat| program.is_inert(pat)) =>
                {
                    body = *inner
                }
                _ => break,
            }
        }
        self.add_function(Body::Clauses(chain), params, expr)
    }

    fn classify(&mut self, decl: &'a Decl, level: u32) {
        use ExprKind::*;
        match decl {
            &Decl::Val { ref params, pat, expr, .. } => {
                let is_name = matches!(self.program.pats[pat].kind, PatKind::Var(_));
                let binding = match self.program.exprs[expr].kind {
                    Var(_) | Con(_) | Literal(_) | Intrinsic(_) | Selector(_) | Foreign(_)
                        if is_name =>
                    {
                        Binding::Alias(self.found.resolve(self.program, expr))
                    }
                    Fn(_) if is_name => Binding::Function(self.add_named(expr, params)),
                    _ if !params.is_empty() => {
                        Binding::Function(self.add_function(Body::Thunk(pat, expr), params, expr))
                    }
                    _ if level == 0 => Binding::Top,
                    _ => Binding::Local,
                };
                match binding {
                    Binding::Function(function) => _ = self.found.declared.insert(pat, function),
                    Binding::Alias(_) => {}
                    Binding::Top | Binding::Local => _ = self.found.evaluated.insert(pat),
                }
                self.bind(pat, binding, level);
            }
            Decl::Rec { params, funcs } => {
                for &(var, expr) in funcs {
                    self.found.bindings[var] = Binding::Function(self.add_named(expr, params));
                    self.levels[var] = level;
                }
            }
            Decl::Exception(con) if level > 1 || self.loops > 0 => {
                self.found.stamped.insert(*con, level);
            }
            Decl::Exception(_) => {}
        }
    }

    fn decl(&mut self, decl: &'a Decl) {
        match decl {
            &Decl::Val { pat, expr, .. } => {
                let function = self.found.declared.get(&pat).copied();
                if function.is_none() && !self.found.evaluated.contains(pat) {
                    return;
                }
                let mut is_used = false;
                self.program.each_bound(pat, |var| is_used |= self.found.used.contains(var));
                if !is_used && self.program.is_inert(pat) && self.is_pure(expr) {
                    self.found.declared.remove(&pat);
                    self.found.evaluated.remove(pat);
                } else if let Some(function) = function {
                    self.lone_function(function, captures::NAMED_LIMIT);
                } else {
                    self.use_pat(pat);
                    self.expr(expr);
                }
            }
            Decl::Rec { funcs, .. } if funcs.iter().any(|f| self.found.used.contains(f.0)) => {
                let function = |var| match self.found.bindings[var] {
                    Binding::Function(function) => (var, function),
                    _ => unreachable!("classified as a function"),
                };
                let members: Vec<_> = funcs.iter().map(|func| function(func.0)).collect();
                let free: Vec<_> = members.iter().map(|m| (m.0, self.function(m.1))).collect();
                let mut groups = Vec::new();
                for component in captures::components(&free) {
                    let slots = component.iter().flat_map(|&index| &free[index].1).copied();
                    let group = self.found.groups.add(slots, self.depth, captures::NAMED_LIMIT);
                    for index in component {
                        self.found.functions[members[index].1].group = Some(group);
                    }
                    groups.push(group);
                }
                self.found.components.insert(funcs[0].0, groups);
            }
            Decl::Rec { .. } | Decl::Exception(_) => {}
        }
    }

    /// Whether evaluating `expr` ends, with no effect but allocation.
    fn is_pure(&self, expr: Expr) -> bool {
        use ExprKind::*;
        let kind = |expr| &self.program.exprs[self.found.resolve(self.program, expr)].kind;
        with_stack(|| match kind(expr) {
            Var(_) | Con(_) | Literal(_) | Intrinsic(_) | Foreign(_) | Selector(_) | Fn(_) => true,
            Tuple(items) | List(items) | Vector(items) => items.iter().all(|&e| self.is_pure(e)),
            Record(fields) => fields.iter().all(|field| self.is_pure(field.1)),
            Apply(func, arg) => {
                matches!(
                    kind(*func),
                    Con(_) | Selector(_) | Intrinsic(crate::typed::Intrinsic::Alloc)
                ) && self.is_pure(*arg)
            }
            _ => false,
        })
    }

    fn lone_function(&mut self, function: Function, limit: usize) {
        let free = self.function(function).into_iter();
        self.found.functions[function].group = Some(self.found.groups.add(free, self.depth, limit));
    }

    /// Walks a function, and gives what it uses from outside.
    fn function(&mut self, function: Function) -> Vec<Slot> {
        let data = &self.found.functions[function];
        let is_polymorphic = u32::from(!data.params.is_empty());
        self.depth += is_polymorphic;
        self.free.push(FxHashSet::default());
        match data.body {
            Body::Thunk(pat, expr) => {
                self.use_pat(pat);
                self.expr(expr);
            }
            Body::Clauses(ref chain) => {
                let chain = chain.clone();
                let (last, outer) = chain.split_last().expect("a function has rules");
                for &rules in outer {
                    self.parameters(&self.program.matches[rules].rules[0]);
                }
                self.rules(*last);
            }
        }
        self.depth -= is_polymorphic;
        let mut free = Vec::from_iter(self.free.pop().expect("pushed above"));
        free.sort_unstable();
        free.iter().for_each(|&slot| self.use_slot(slot));
        free
    }

    fn parameters(&mut self, rule: &Rule) {
        for &pat in &rule.pats {
            self.bind(pat, Binding::Local, self.level());
            self.use_pat(pat);
        }
    }

    fn rules(&mut self, rules: Match) {
        for rule in &self.program.matches[rules].rules {
            self.parameters(rule);
            rule.guard.into_iter().chain([rule.body]).for_each(|expr| self.expr(expr));
        }
    }

    fn expr(&mut self, expr: Expr) {
        let program = self.program;
        with_stack(|| match &program.exprs[expr].kind {
            ExprKind::Var(var) => self.use_var(*var),
            ExprKind::Con(con) => self.use_con(*con),
            ExprKind::Foreign(foreign)
                if let Foreign::Import { symbol: Some(symbol), .. } = &**foreign =>
            {
                self.found.sets_rounding |= symbol == super::rounding::SET_MODE;
                self.found.resumes_twice |= ["weft_uses_effects", "weft_uses_continuations"]
                    .iter()
                    .any(|mark| symbol == mark);
            }
            ExprKind::Fn(rules) => {
                let function = self.add_function(Body::Clauses(smallvec![*rules]), &[], expr);
                self.found.anonymous.insert(expr, function);
                self.lone_function(function, captures::ANONYMOUS_LIMIT);
            }
            ExprKind::Case(subject, rules) | ExprKind::Handle(subject, rules) => {
                self.expr(*subject);
                self.rules(*rules);
            }
            ExprKind::Let(decls, body) => {
                decls.iter().for_each(|decl| self.classify(decl, self.level()));
                self.expr(*body);
                decls.iter().rev().for_each(|decl| self.decl(decl));
            }
            kind => {
                let is_loop = u32::from(matches!(kind, ExprKind::While(..)));
                self.loops += is_loop;
                program.each_child(expr, |child| self.expr(child));
                self.loops -= is_loop;
            }
        })
    }

    fn use_var(&mut self, var: Var) {
        if let Binding::Alias(target) = self.found.bindings[var] {
            return self.expr(target);
        }
        self.found.used.insert(var);
        self.use_slot(Slot::Var(var));
    }

    fn use_con(&mut self, con: Con) {
        if self.found.is_stamped(con) {
            self.use_slot(Slot::Stamp(con));
        }
    }

    fn use_pat(&mut self, pat: Pat) {
        if !self.found.stamped.is_empty() {
            self.program.each_pat(pat, |kind| {
                if let PatKind::Con(con, _) = kind {
                    self.use_con(*con);
                }
            });
        }
    }

    fn use_slot(&mut self, slot: Slot) {
        let level = match slot {
            Slot::Var(var) => self.levels[var],
            Slot::Stamp(con) => self.found.stamped[&con],
            Slot::Pack(_) => unreachable!("packs are made after the walk"),
        };
        if 0 < level && level < self.level() {
            self.free.last_mut().expect("the outermost level stays open").insert(slot);
        }
    }
}

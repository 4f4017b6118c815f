//! The reference interpreter: the meaning of a verified program, against which passes are tested.
//!
//! Frames are objects, as in compiled code, so recursion is bounded by memory and a continuation can
//! be resumed many times. Whatever the IR leaves undefined stops the run with an [`Error`].

mod console;
mod numbers;
mod op;
#[cfg(test)]
mod tests;
mod value;

pub use console::Console;
pub use value::Val;

use crate::ir::*;
use crate::text;
use crate::verify::Place;
use cranelift_entity::{EntityRef, SecondaryMap};
use std::fmt;
use std::rc::Rc;
use value::{Kind, Stage};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Runs both branches of every fork and goes to `joined`, rather than the left one and `unstolen`.
    pub steal: bool,
    /// Stops with an error after this many continuations.
    pub max_steps: Option<u64>,
}

/// Stands in for C.
pub trait Host {
    /// Calls the function `symbol`. A scalar result is cut to the type that the program expects.
    fn call(&mut self, symbol: &str, args: &[Val]) -> Result<Option<Val>, Stop>;

    /// The memory that `Peek` and `Poke` reach.
    fn memory(&mut self, address: u64, size: u64) -> Result<&mut [u8], Stop>;
}

/// Why a run ends early.
#[derive(Debug)]
pub enum Stop {
    Exit(i32),
    Fault(String),
}

fn fault<T>(message: impl Into<String>) -> Result<T, Stop> {
    Err(Stop::Fault(message.into()))
}

/// Something undefined happened, or the host could not do what was asked.
#[derive(Debug)]
pub struct Error {
    pub message: String,
    /// In the names of the text form.
    pub place: String,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.message)
    }
}

impl std::error::Error for Error {}

pub enum Outcome {
    Returned(Vec<Val>),
    Raised(Val),
    Exited(i32),
}

/// What a whole program did.
#[derive(Debug, PartialEq, Eq)]
pub struct Run {
    pub status: i32,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// Runs `main` on a [`Console`].
pub fn run(program: &Program, options: Options) -> Result<Run, Error> {
    let mut interpreter = Interpreter::new(program, Console::default(), options);
    let status = interpreter.run()?;
    let Console { stdout, stderr, .. } = interpreter.host;
    Ok(Run { status, stdout, stderr })
}

pub struct Interpreter<'a, H> {
    pub host: H,
    program: &'a Program,
    options: Options,
    consts: Vec<Val>,
    globals: SecondaryMap<Global, Option<Val>>,
    steps: u64,
    /// The running term, its function's variables, and the frame under it.
    place: Place,
    vars: Vec<Val>,
    stack: Val,
}

/// What happens next.
enum Step {
    Enter(FuncId, Vec<Val>),
    Goto(Cont, Vec<Val>),
    Done(Outcome),
}

impl<'a, H: Host> Interpreter<'a, H> {
    pub fn new(program: &'a Program, host: H, options: Options) -> Self {
        Interpreter {
            host,
            program,
            options,
            consts: op::constants(program),
            globals: SecondaryMap::new(),
            steps: 0,
            place: Place::header(program.main),
            vars: Vec::new(),
            stack: Val::Undefined,
        }
    }

    /// Runs `main`, and gives the exit status.
    pub fn run(&mut self) -> Result<i32, Error> {
        match self.call(self.program.main, Vec::new())? {
            Outcome::Exited(status) => Ok(status),
            _ => Err(self.error("`main` ends without ending the process".to_owned())),
        }
    }

    /// Calls any function. Globals keep their values from one call to the next.
    pub fn call(&mut self, func: FuncId, args: Vec<Val>) -> Result<Outcome, Error> {
        self.stack = Val::new(Kind::Bottom, Vec::new());
        let mut step = Step::Enter(func, args);
        loop {
            let next = match step {
                Step::Enter(func, args) => self.enter(func, args),
                Step::Goto(to, args) if to.is_local() => self.run_cont(to, args),
                Step::Goto(to, args) => self.leave(to == Cont::RAISE, args),
                Step::Done(outcome) => return Ok(outcome),
            };
            step = match next {
                Ok(step) => step,
                Err(Stop::Exit(status)) => return Ok(Outcome::Exited(status)),
                Err(Stop::Fault(message)) => return Err(self.error(message)),
            };
        }
    }

    /// `return(1, 2)`, `raise(Match)` or `exit(0)`; see [`Val::show`].
    pub fn show(&self, outcome: &Outcome) -> String {
        match outcome {
            Outcome::Returned(all) => {
                format!("return{}", Val::tuple(all.clone()).show(self.program))
            }
            Outcome::Raised(exception) => format!("raise({})", exception.show(self.program)),
            Outcome::Exited(status) => format!("exit({status})"),
        }
    }

    fn error(&self, message: String) -> Error {
        Error { message, place: text::describe(self.program, self.place).0 }
    }

    fn func(&self) -> &'a Func {
        &self.program.funcs[self.place.func]
    }

    fn value(&self, value: Value) -> Val {
        match value.var() {
            Some(var) => self.vars[var.index()].clone(),
            None => self.consts[value.constant().expect("it is not a variable").index()].clone(),
        }
    }

    fn values(&self, values: &[Value]) -> Vec<Val> {
        values.iter().map(|&value| self.value(value)).collect()
    }

    fn enter(&mut self, func: FuncId, args: Vec<Val>) -> Result<Step, Stop> {
        self.place = Place::header(func);
        if args.len() != self.func().params().len() {
            return fault(format!("the function is given {} arguments", args.len()));
        }
        self.vars.clear();
        self.vars.resize(self.func().vars.len(), Val::Undefined);
        Ok(Step::Goto(Cont::ENTRY, args))
    }

    fn run_cont(&mut self, cont: Cont, args: Vec<Val>) -> Result<Step, Stop> {
        let data = &self.func().conts[cont];
        (self.place.cont, self.place.term) = (cont, None);
        self.steps += 1;
        if self.options.max_steps.is_some_and(|most| self.steps > most) {
            return fault("the limit on steps is reached");
        }
        for (param, arg) in data.params.iter().zip(args) {
            self.vars[param.index()] = arg;
        }
        for (index, stmt) in data.stmts.iter().enumerate() {
            self.place.term = Some(index);
            let result = self.stmt(stmt)?;
            if let Some(var) = stmt.var {
                self.vars[var.index()] = result;
            }
        }
        self.place.term = Some(data.stmts.len());
        self.exit(&data.exit)
    }

    fn exit(&mut self, exit: &Exit) -> Result<Step, Stop> {
        match exit {
            Exit::Jump { to, args } => Ok(Step::Goto(*to, self.values(args))),
            Exit::Switch { on, cases, default } => {
                let found = match self.value(*on) {
                    Val::Bits(bits) => Case::Int(bits),
                    other => Case::Con(other.con()?),
                };
                match cases.iter().find(|case| case.0 == found).map(|case| case.1).or(*default) {
                    Some(to) => Ok(Step::Goto(to, Vec::new())),
                    None => fault("no case matches"),
                }
            }
            Exit::Call { call, .. } => {
                let args = self.values(&call.args);
                if !exit.is_tail_call() {
                    self.suspend(Stage::First, Vec::new());
                }
                self.start(call.callee, args)
            }
            Exit::Fork(fork) => self.branch(&fork.left, Stage::First, Vec::new()),
            Exit::Unreachable => fault("`unreachable` is reached"),
        }
    }

    fn branch(&mut self, call: &Call, stage: Stage, held: Vec<Val>) -> Result<Step, Stop> {
        let args = self.values(&call.args);
        self.suspend(stage, held);
        self.start(call.callee, args)
    }

    fn suspend(&mut self, stage: Stage, held: Vec<Val>) {
        let mut slots = std::mem::take(&mut self.vars);
        slots.reserve_exact(held.len() + 1);
        slots.extend(held.into_iter().chain([self.stack.clone()]));
        let kind = Kind::Frame { func: self.place.func, at: self.place.cont, stage };
        self.stack = Val::new(kind, slots);
    }

    fn start(&mut self, callee: Callee, mut args: Vec<Val>) -> Result<Step, Stop> {
        match callee {
            Callee::Func(func) => return Ok(Step::Enter(func, args)),
            Callee::Closure => {}
            Callee::Capture => args.push(self.stack.clone()),
            Callee::Resume => self.stack = args.remove(0),
        }
        let closure = args[0].object()?;
        let Kind::Closure(func) = closure.kind.get() else { return fault("this is not a closure") };
        Ok(Step::Enter(func, [&closure.slots.borrow(), &args[1..]].concat()))
    }

    /// Returns or raises to the top frame.
    fn leave(&mut self, raised: bool, mut results: Vec<Val>) -> Result<Step, Stop> {
        let (func, at, stage) = match self.stack.object()?.kind.get() {
            Kind::Frame { func, at, stage } => (func, at, stage),
            Kind::Bottom if raised => return Ok(Step::Done(Outcome::Raised(results.remove(0)))),
            Kind::Bottom => return Ok(Step::Done(Outcome::Returned(results))),
            _ => return fault("this is not a continuation"),
        };
        let data = &self.program.funcs[func].conts[at];
        self.place = Place { func, cont: at, term: Some(data.stmts.len()) };
        let held = self.pop_frame()?;
        Ok(match (&data.exit, stage) {
            (Exit::Call { ret, exn, .. }, _) => {
                Step::Goto(if raised { *exn } else { *ret }, results)
            }
            (Exit::Fork(fork), Stage::First) if self.options.steal => {
                return self.branch(&fork.right, Stage::Second { left_raised: raised }, results);
            }
            (Exit::Fork(fork), Stage::Second { left_raised: true }) => Step::Goto(fork.exn, held),
            (Exit::Fork(fork), _) if raised => Step::Goto(fork.exn, results),
            (Exit::Fork(fork), Stage::First) => Step::Goto(fork.unstolen, results),
            (Exit::Fork(fork), _) => Step::Goto(fork.joined, [held, results].concat()),
            _ => unreachable!("only calls and forks make frames"),
        })
    }

    /// Restores the top frame's variables, and gives what else it holds.
    fn pop_frame(&mut self) -> Result<Vec<Val>, Stop> {
        // A captured frame may be resumed again, so it is copied.
        let captured = matches!(&self.stack, Val::Object(frame) if Rc::strong_count(frame) > 1);
        let slots = &self.stack.object()?.slots;
        self.vars = if captured { slots.borrow().clone() } else { slots.take() };
        self.stack = self.vars.pop().expect("a frame ends with the next one");
        Ok(self.vars.split_off(self.func().vars.len()))
    }
}

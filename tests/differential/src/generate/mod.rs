//! Makes well-typed programs that end, and that print a digest of each of their cases.

mod forms;
mod small;
mod types;

use fastrand::Rng;
use forms::{FORMS, Form, Hole, Piece};
pub use small::small_cases;
use std::fmt;
use types::{Bindings, Type};

/// About how many forms a case has, at most.
const CASE_SIZE: u32 = 60;
/// No hole runs much more often than this.
const MAX_REPEATS: u32 = 20_000;
/// A hole that runs more often than this calls no function of unknown cost.
const HOT: u32 = 150;

#[derive(Clone)]
pub struct Program {
    pub cases: Vec<Exp>,
}

#[derive(Clone)]
pub struct Exp {
    ty: Type,
    /// How many variables are bound around it.
    depth: usize,
    /// Which of those it is, if any.
    variable: Option<usize>,
    /// The text around the children, so there is one more of these.
    texts: Vec<String>,
    pub children: Vec<Exp>,
}

impl Program {
    pub fn generate(seed: u64, cases: usize) -> Program {
        let mut rng = Rng::with_seed(seed);
        let kind = ["forks", "captures", "", ""][rng.usize(..4)];
        let mut generator = Generator::new(rng.fork());
        let mut case = |_| {
            // A case that leaves many forms out uses the rest together more often.
            let share = rng.u32(3..=10);
            let is_allowed = |form: &Form| {
                ["forks", "captures"].iter().all(|&mark| mark == kind || !form.is(mark))
            };
            let is_chosen = |form: &&Form| form.is("leaf") || rng.u32(..10) < share;
            generator.forms =
                FORMS.iter().filter(|form| is_allowed(form)).filter(is_chosen).collect();
            let place = Place { size: rng.u32(8..CASE_SIZE), ..Place::LEAST };
            generator.expression(&Type::parse("case"), place)
        };
        Program { cases: (0..cases).map(&mut case).collect() }
    }

    /// Its text, but with fewer rounds of the long loops and recursions.
    pub fn brief(&self) -> String {
        self.to_string().replacen("val isBrief = hide false", "val isBrief = hide true", 1)
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(include_str!("prelude.sml"))?;
        self.cases.iter().enumerate().try_for_each(|(number, case)| {
            write!(f, "\nlocal\n  {case}\nin val () = report ({number}, run) end\n")
        })
    }
}

impl fmt::Display for Exp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.texts[0])?;
        let mut rest = self.children.iter().zip(&self.texts[1..]);
        rest.try_for_each(|(child, text)| match child.variable {
            Some(_) => write!(f, "{child}{text}"),
            None => write!(f, "({child}){text}"),
        })
    }
}

impl Exp {
    /// Shorter expressions that could stand in its place, shortest first.
    pub fn replacements(&self) -> Vec<Exp> {
        let mut generator = Generator::new(Rng::with_seed(0));
        generator.simplest = true;
        let mut found = vec![generator.expression(&self.ty, Place::LEAST)];
        let fits = |inner: &&Exp| {
            let mut used = inner.descendants().into_iter().filter_map(|exp| exp.variable);
            inner.ty == self.ty && used.all(|index| !(self.depth..inner.depth).contains(&index))
        };
        found.extend(self.descendants().into_iter().filter(fits).cloned());
        found[0].rebase(0, self.depth);
        found[1..].iter_mut().for_each(|inner| inner.rebase(inner.depth, self.depth));
        found.retain(|exp| exp.to_string().len() < self.to_string().len());
        found.sort_by_cached_key(|exp| exp.to_string().len());
        found
    }

    fn descendants(&self) -> Vec<&Exp> {
        std::iter::once(self).chain(self.children.iter().flat_map(Exp::descendants)).collect()
    }

    /// Renumbers its own variables for a move from under `from` others to under `to`.
    fn rebase(&mut self, from: usize, to: usize) {
        self.depth = self.depth + to - from;
        self.variable = self.variable.map(|at| if at < from { at } else { at + to - from });
        self.children.iter_mut().for_each(|child| child.rebase(from, to));
    }
}

/// What limits the expression in one hole.
#[derive(Clone, Copy)]
struct Place {
    size: u32,
    repeats: u32,
    /// Inside a fork's branch, how many variables were bound outside it.
    shared: Option<usize>,
}

impl Place {
    const LEAST: Place = Place { size: 0, repeats: 1, shared: None };
}

struct Generator {
    rng: Rng,
    forms: Vec<&'static Form>,
    scope: Vec<(String, Type)>,
    forms_used: usize,
    /// Takes the first form that fits.
    simplest: bool,
}

/// One use of a form.
struct Filling {
    bindings: Bindings,
    /// Ends each of its names.
    suffix: String,
    exp: Exp,
}

impl Generator {
    fn new(rng: Rng) -> Generator {
        let forms = FORMS.iter().collect();
        Generator { rng, forms, scope: Vec::new(), forms_used: 0, simplest: false }
    }

    /// One of the variables that `place` may use and that `wanted` accepts, favouring the latest.
    fn variable(&mut self, place: Place, wanted: impl Fn(&Type) -> bool) -> Option<usize> {
        let is_usable = |&index: &usize| {
            let ty = &self.scope[index].1;
            let is_shared = place.shared.is_some_and(|outside| index < outside);
            !(is_shared && ty.may_change() || place.repeats > HOT && ty.mentions(&["arrow"]))
                && wanted(ty)
        };
        let usable: Vec<usize> = (0..self.scope.len()).filter(is_usable).collect();
        self.rng.choice(&usable).max(self.rng.choice(&usable)).copied()
    }

    fn start(&self, ty: &Type, variable: Option<usize>) -> Exp {
        let text = variable.map(|index| self.scope[index].0.clone()).unwrap_or_default();
        let (depth, children) = (self.scope.len(), Vec::new());
        Exp { ty: ty.clone(), depth, variable, texts: vec![text], children }
    }

    fn expression(&mut self, ty: &Type, place: Place) -> Exp {
        if self.rng.u32(..10) < [9, 6, 2, 0][place.size.min(3) as usize]
            && let Some(index) = self.variable(place, |other| other == ty)
        {
            return self.start(ty, Some(index));
        }
        let form = self.form(ty, place);
        let mut bindings = Bindings::new();
        form.result.matches(ty, &mut bindings);
        // Left to chance, a form would seldom take apart a variable that is in scope.
        let mut subject = None;
        if let Some(hole) = form.holes().find(|hole| hole.ty.name != "hash")
            && hole.ty != form.result
            && !form.is("leaf")
            && self.rng.u32(..4) > 0
        {
            let inside = self.inside(hole, place, 0);
            subject = self.variable(inside, |ty| hole.ty.matches(ty, &mut bindings.clone()));
            subject.inspect(|&index| _ = hole.ty.matches(&self.scope[index].1, &mut bindings));
        }
        self.forms_used += 1;
        let suffix = format!("{}{}", if self.simplest { "'" } else { "" }, self.forms_used);
        let mut filling = Filling { bindings, suffix, exp: self.start(ty, None) };
        let holes = form.holes().filter(|hole| hole.max_size > 1).count().max(1) as u32;
        let share = place.size.saturating_sub(1).div_ceil(holes);
        for piece in &form.pieces {
            let Piece::Hole(hole) = piece else {
                self.write(piece, &mut filling);
                continue;
            };
            let size = match subject.take_if(|_| hole.ty.name != "hash") {
                Some(_) => 0,
                None => self.rng.u32(share / 2..=share + share / 2).min(place.size),
            };
            self.fill(hole, self.inside(hole, place, size), &mut filling);
        }
        filling.exp
    }

    fn form(&mut self, ty: &Type, place: Place) -> &'static Form {
        let fits = |form: &&Form| {
            let is_affordable =
                |hole: &Hole| hole.repeats.saturating_mul(place.repeats) <= MAX_REPEATS;
            (form.is("leaf") || place.size > 0 && form.holes().all(is_affordable))
                && !(form.is("traced") && place.shared.is_some())
                && form.result.matches(ty, &mut Bindings::new())
        };
        let mut forms: Vec<&Form> = self.forms.iter().copied().filter(fits).collect();
        // A constant would waste the room that is left.
        if place.size > 2 && forms.iter().any(|form| form.holes().next().is_some()) {
            forms.retain(|form| form.holes().next().is_some());
        }
        let total: u32 = forms.iter().map(|form| form.weight).sum();
        let mut left = if self.simplest { 0 } else { self.rng.u32(..total) };
        let is_drawn =
            |form: &&Form| left.checked_sub(form.weight).map(|rest| left = rest).is_none();
        forms.into_iter().find(is_drawn).expect("every type has a leaf")
    }

    fn inside(&self, hole: &Hole, place: Place, size: u32) -> Place {
        let repeats = place.repeats.saturating_mul(hole.repeats);
        Place {
            size: size.min(hole.max_size).min(if repeats > HOT { 4 } else { size }),
            repeats,
            shared: if hole.alone { Some(self.scope.len()) } else { place.shared },
        }
    }

    fn fill(&mut self, hole: &Hole, place: Place, filling: &mut Filling) {
        let outside = self.scope.len();
        for (name, ty) in &hole.variables {
            let ty = ty.instantiate(&mut filling.bindings, &mut self.rng);
            self.scope.push((format!("{name}{}", filling.suffix), ty));
        }
        let ty = hole.ty.instantiate(&mut filling.bindings, &mut self.rng);
        filling.exp.children.push(self.expression(&ty, place));
        filling.exp.texts.push(String::new());
        self.scope.truncate(outside);
    }

    fn write(&mut self, piece: &Piece, filling: &mut Filling) {
        let Generator { rng, .. } = self;
        let text = match piece {
            Piece::Text(text) => (*text).to_owned(),
            Piece::Name(name) => format!("{name}{}", filling.suffix),
            Piece::Type(ty) => ty.instantiate(&mut filling.bindings, rng).to_string(),
            Piece::Literal(ty) => ty.instantiate(&mut filling.bindings, rng).literal(rng),
            Piece::Choice(choices) => {
                let chosen = &choices[rng.usize(..choices.len())];
                return chosen.iter().for_each(|piece| self.write(piece, filling));
            }
            Piece::Hole(_) => unreachable!("a choice holds no hole"),
        };
        filling.exp.texts.last_mut().expect("there is always one").push_str(&text);
    }
}

//! The expressions that only `.pml` files have.

use super::{Exp, Pat};

#[derive(Debug)]
pub enum Parallel {
    /// `(| a, b |)`, with two or more components.
    Tuple(Vec<Exp>),
    /// `[| a, b |]`
    Array(Vec<Exp>),
    /// `[| first to last by step |]`
    Range {
        first: Exp,
        last: Exp,
        step: Option<Exp>,
    },
    /// `[| body | pat in source, ... where filter |]`, with at least one generator.
    Comprehension {
        body: Exp,
        generators: Vec<(Pat, Exp)>,
        filter: Option<Exp>,
    },
    /// `array ! index`
    Index(Exp, Exp),
    /// `a |?| b`, with two or more operands.
    Choice(Vec<Exp>),
    Spawn(Exp),
    /// Each arm has one demand for each subject.
    Case {
        subjects: Vec<Exp>,
        arms: Vec<ParallelArm>,
        otherwise: Option<Exp>,
    },
}

/// `demand & demand if guard => body`
#[derive(Debug)]
pub struct ParallelArm {
    pub demands: Vec<Demand>,
    pub guard: Option<Box<Exp>>,
    pub body: Exp,
}

/// What an arm of a `pcase` needs of one subject.
#[derive(Debug)]
pub enum Demand {
    /// `?`
    Nothing,
    Value(Pat),
    /// `handle pat`
    Exception(Pat),
}

impl Parallel {
    /// The patterns directly inside this expression.
    pub fn pats(&self) -> Vec<&Pat> {
        match self {
            Self::Comprehension { generators, .. } => generators.iter().map(|it| &it.0).collect(),
            Self::Case { arms, .. } => (arms.iter().flat_map(|arm| &arm.demands))
                .filter_map(|demand| match demand {
                    Demand::Nothing => None,
                    Demand::Value(pat) | Demand::Exception(pat) => Some(pat),
                })
                .collect(),
            _ => Vec::new(),
        }
    }

    /// The expressions directly inside this one, in the order written.
    pub fn exps(&self) -> Vec<&Exp> {
        match self {
            Self::Tuple(all) | Self::Array(all) | Self::Choice(all) => all.iter().collect(),
            Self::Range { first, last, step } => [first, last].into_iter().chain(step).collect(),
            Self::Comprehension { body, generators, filter } => {
                let sources = generators.iter().map(|it| &it.1);
                [body].into_iter().chain(sources).chain(filter).collect()
            }
            Self::Index(array, index) => vec![array, index],
            Self::Spawn(body) => vec![body],
            Self::Case { subjects, arms, otherwise } => {
                let arms =
                    arms.iter().flat_map(|arm| arm.guard.as_deref().into_iter().chain([&arm.body]));
                subjects.iter().chain(arms).chain(otherwise).collect()
            }
        }
    }
}

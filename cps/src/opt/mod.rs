//! The optimiser: a list of passes from CPS to CPS.

mod arguments;
mod branches;
mod bundles;
mod closures;
mod context;
mod edit;
mod hoist;
mod holes;
mod inline;
mod multiples;
mod ranges;
mod results;
mod selects;
mod shrink;
mod sink;
mod spread;
mod ssa;
mod strips;
#[cfg(test)]
mod tests;
mod unroll;
mod useless;
mod versions;

use crate::ir::Program;
use context::each_func;
pub(crate) use {edit::Definitions, inline::splice::splice, shrink::tidy};

#[derive(Clone, Debug)]
pub struct Options {
    /// From 0 to 2.
    pub level: u8,
    /// Check the program after every pass, and panic if it is wrong.
    pub verify: bool,
    /// The names of passes to leave out.
    pub skip: Vec<String>,
}

struct Pass {
    name: &'static str,
    /// The lowest level at which it runs.
    level: u8,
    /// Takes the level too.
    run: fn(&mut Program, u8),
}

const TIDY: Pass = Pass {
    name: "tidy",
    level: 0,
    run: |program, _| each_func(program, |_, func, cx| shrink::tidy(func, cx.imports)),
};
const SPREAD: Pass = Pass { name: "spread", level: 0, run: |program, _| spread::run(program) };
const USELESS: Pass = Pass { name: "useless", level: 1, run: |program, _| useless::run(program) };
const INLINE: Pass =
    Pass { name: "inline", level: 1, run: |program, level| inline::run(program, level > 1) };

const SHRINK: Pass = Pass {
    name: "shrink",
    level: 0,
    run: |program, _| each_func(program, |_, func, cx| shrink::run(func, cx)),
};

const PIPELINE: &[Pass] = &[
    TIDY,
    // A datatype that loses constructors here may then be spread.
    USELESS,
    SPREAD,
    TIDY,
    INLINE,
    // Only now, when specialisation has separated the uses of each higher-order function.
    Pass { name: "closures", level: 2, run: |program, _| closures::run(program) },
    Pass { level: 2, ..SPREAD },
    Pass { level: 2, ..SHRINK },
    Pass { name: "arguments", level: 1, run: |program, _| arguments::run(program) },
    USELESS,
    Pass { name: "results", level: 2, run: |program, _| results::run(program) },
    // Again, for the functions that have shrunk and the globals that are now known.
    INLINE,
    USELESS,
    SHRINK,
    Pass { name: "branches", level: 2, run: |program, _| branches::run(program) },
    Pass { name: "holes", level: 2, run: |program, _| each_func(program, holes::run) },
    Pass { name: "unroll", level: 2, run: |program, _| each_func(program, unroll::run) },
    Pass {
        name: "ranges",
        level: 2,
        run: |program, _| each_func(program, |_, func, cx| ranges::run(func, cx)),
    },
    Pass {
        name: "sink",
        level: 1,
        run: |program, _| each_func(program, |_, func, cx| sink::run(func, cx)),
    },
    Pass {
        name: "hoist",
        level: 2,
        run: |program, _| each_func(program, |_, func, cx| hoist::run(func, cx)),
    },
    Pass {
        name: "selects",
        level: 2,
        run: |program, _| each_func(program, |_, func, cx| selects::run(func, cx)),
    },
    Pass {
        name: "versions",
        level: 2,
        run: |program, _| each_func(program, |_, func, cx| versions::run(func, cx)),
    },
    Pass {
        name: "strips",
        level: 2,
        run: |program, _| each_func(program, |_, func, cx| strips::run(func, cx)),
    },
    Pass {
        name: "multiples",
        level: 2,
        run: |program, _| each_func(program, |_, func, cx| multiples::run(func, cx)),
    },
    Pass { name: "bundles", level: 0, run: |program, _| bundles::run(program) },
];

/// Each pass once, in the order in which they first run.
pub fn pass_names() -> Vec<&'static str> {
    PIPELINE
        .iter()
        .map(|pass| pass.name)
        .chain(["stack", "backtraces"])
        .collect::<indexmap::IndexSet<_>>()
        .into_iter()
        .collect()
}

/// Calls `after` with the name of each pass that has just run.
pub fn optimise(program: &mut Program, options: &Options, after: &mut dyn FnMut(&str, &Program)) {
    for pass in PIPELINE {
        if options.level >= pass.level && !options.skip.iter().any(|name| name == pass.name) {
            (pass.run)(program, options.level);
            if options.verify
                && let Err(error) = crate::verify(program)
            {
                panic!("after `{}`: {error}", pass.name);
            }
            after(pass.name, program);
        }
    }
}

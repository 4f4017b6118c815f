//! The optimiser: a list of passes from CPS to CPS.

use crate::ir::Program;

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
    run: fn(&mut Program),
}

const PIPELINE: &[Pass] = &[];

/// Each pass once, in the order in which they first run.
pub fn pass_names() -> Vec<&'static str> {
    PIPELINE.iter().map(|pass| pass.name).collect::<indexmap::IndexSet<_>>().into_iter().collect()
}

/// Calls `after` with the name of each pass that has just run.
pub fn optimise(program: &mut Program, options: &Options, after: &mut dyn FnMut(&str, &Program)) {
    for pass in PIPELINE {
        if options.level >= pass.level && !options.skip.iter().any(|name| name == pass.name) {
            (pass.run)(program);
            after(pass.name, program);
        }
    }
}

//! Makes a failing program smaller while it still fails.

use crate::generate::{Exp, Program};
use anyhow::Result;
use std::collections::VecDeque;

/// How many replacements of one expression are tried.
const MAX_REPLACEMENTS: usize = 4;

/// Tries at most `steps` programs.
pub fn shrink(
    mut program: Program,
    mut steps: usize,
    mut fails: impl FnMut(&Program) -> Result<bool>,
) -> Result<Program> {
    let mut adopt = |program: &mut Program, smaller: Program| -> Result<bool> {
        let is_adopted = steps > 0 && fails(&smaller)?;
        steps = steps.saturating_sub(1);
        if is_adopted {
            *program = smaller;
        }
        Ok(is_adopted)
    };
    let mut run = program.cases.len();
    while run > 1 {
        run = run.div_ceil(2);
        for start in (0..program.cases.len()).step_by(run).rev() {
            let mut smaller = program.clone();
            smaller.cases.drain(start..(start + run).min(program.cases.len()));
            adopt(&mut program, smaller)?;
        }
    }
    let mut has_shrunk = true;
    while std::mem::take(&mut has_shrunk) {
        let mut paths: VecDeque<Vec<usize>> = (0..program.cases.len()).map(|at| vec![at]).collect();
        while let Some(path) = paths.pop_front() {
            for replacement in
                at(&mut program, &path).replacements().into_iter().take(MAX_REPLACEMENTS)
            {
                let mut smaller = program.clone();
                *at(&mut smaller, &path) = replacement;
                if adopt(&mut program, smaller)? {
                    has_shrunk = true;
                    break;
                }
            }
            let children = 0..at(&mut program, &path).children.len();
            paths.extend(children.map(|child| [&path[..], &[child]].concat()));
        }
    }
    Ok(program)
}

fn at<'a>(program: &'a mut Program, path: &[usize]) -> &'a mut Exp {
    path[1..].iter().fold(&mut program.cases[path[0]], |exp, &child| &mut exp.children[child])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shrinking_keeps_the_failure_and_little_else() {
        let has_loop = |program: &Program| program.to_string().contains("while");
        let program = Program::generate(1, 40);
        assert!(has_loop(&program));
        let shrunk = shrink(program, 2000, |smaller| Ok(has_loop(smaller))).unwrap();
        assert!(has_loop(&shrunk));
        let [case] = &shrunk.cases[..] else { panic!("one case is enough") };
        assert!(case.to_string().len() < 1500, "{case}");
    }
}

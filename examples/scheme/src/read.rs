//! Text to S-expressions.

use anyhow::{Context, Result, ensure};

/// The compiler recurses once for each level.
const MAX_DEPTH: usize = 200;

#[derive(Clone, Debug)]
pub enum Form<'a> {
    Atom(&'a str),
    List(Vec<Form<'a>>),
}

pub fn read(source: &str) -> Result<Vec<Form<'_>>> {
    let (mut current, mut outer) = (Vec::new(), Vec::new());
    for (line, number) in source.trim_start_matches('\u{feff}').lines().zip(1..) {
        let code = line.split(';').next().unwrap_or_default();
        for piece in code.split_inclusive(['(', ')']) {
            current.extend(piece.trim_end_matches(['(', ')']).split_whitespace().map(Form::Atom));
            if piece.ends_with('(') {
                outer.push(std::mem::take(&mut current));
                ensure!(outer.len() <= MAX_DEPTH, "line {number}: more than {MAX_DEPTH} levels");
            } else if piece.ends_with(')') {
                let parent = outer.pop().with_context(|| format!("line {number}: stray `)`"))?;
                let list = std::mem::replace(&mut current, parent);
                current.push(Form::List(list));
            }
        }
    }
    ensure!(outer.is_empty(), "a `(` is never closed");
    Ok(current)
}

impl Form<'_> {
    pub fn mentions(&self, name: &str) -> bool {
        match self {
            Form::Atom(atom) => *atom == name,
            Form::List(forms) => forms.iter().any(|form| form.mentions(name)),
        }
    }
}

//! Lists every expression of a small core, where chance would take long to meet each combination.

use super::Exp;
use super::types::Type;

/// Each has type `Int8`, so that arithmetic soon overflows, and `@` is a hole. `x`, `y` and the cell `r` are in scope.
const CORE: &[&str] = &[
    "x",
    "y",
    "1",
    "127",
    "!r",
    "raise Stop",
    "~ @",
    "r := @; y",
    "@ + @",
    "@ - @",
    "@ * @",
    "@ div @",
    "let val x : Int8 = @ in @ end",
    "@ handle _ => @",
    "twice (fn x : Int8 => @) @",
    "hide (fn y : Int8 => @) @",
    "let fun loop (n, y : Int8) = if n = 0 then y else loop (n - 1, @) in loop (hide 3, @) end",
    "let fun recur n = if n = 0 then @ else (fn y : Int8 => @) (recur (n - 1)) in recur (hide 2) end",
    "case (SOME @ handle Overflow => NONE) of SOME (x : Int8) => @ | NONE => y",
    "if x < @ then @ else @",
];

/// A case for each expression of at most `size` forms, smallest first. It runs on every pair of some edge values.
pub fn small_cases(size: usize) -> Vec<Exp> {
    let mut by_size: Vec<Vec<String>> = vec![Vec::new()];
    for inner in 0..size {
        let of_this_size = CORE.iter().flat_map(|form| fillings(form, inner, &by_size)).collect();
        by_size.push(of_this_size);
    }
    let case = |body: &String| Exp {
        ty: Type::parse("case"),
        depth: 0,
        variable: None,
        texts: vec![format!(
            "fun run () = overEdges (hide (fn (x, y) => let val r = ref y in \
             withCell (SOME ({body}) handle e => (note (hashExn e); NONE), !r) end))"
        )],
        children: Vec::new(),
    };
    by_size.iter().flatten().map(case).collect()
}

/// Every way to fill the holes of `text` with `size` forms in all.
fn fillings(text: &str, size: usize, by_size: &[Vec<String>]) -> Vec<String> {
    let Some((before, after)) = text.split_once('@') else {
        return Vec::from_iter((size == 0).then(|| text.to_owned()));
    };
    let mut found = Vec::new();
    for (first, candidates) in by_size.iter().enumerate().take(size + 1).skip(1) {
        for rest in fillings(after, size - first, by_size) {
            found.extend(candidates.iter().map(|inner| format!("{before}({inner}){rest}")));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn every_expression_is_listed_once() {
        let listed: BTreeSet<String> = small_cases(3).iter().map(Exp::to_string).collect();
        assert_eq!(listed.len(), 6 + 2 * 6 + (2 * 12 + 11 * 6 * 6));
        assert_eq!(listed.len(), small_cases(3).len());
    }
}

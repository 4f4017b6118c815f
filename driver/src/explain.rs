//! `weft explain`, which shows the manual's section on a diagnostic.

use anyhow::{Result, bail};

const PAGES: [&str; 4] = [
    include_str!("../../docs/errors/syntax.md"),
    include_str!("../../docs/errors/types.md"),
    include_str!("../../docs/errors/modules.md"),
    include_str!("../../docs/errors/projects.md"),
];

/// Each code with its text.
fn sections() -> impl Iterator<Item = (&'static str, &'static str)> {
    let sections = PAGES.into_iter().flat_map(|page| page.split("\n## ").skip(1));
    sections.filter_map(|section| section.split_once("\n\n"))
}

/// With no code, lists them all.
pub fn explain(code: Option<&str>) -> Result<String> {
    let Some(wanted) = code else {
        let row = |(code, text): (&str, &str)| {
            format!("{code:24} {}\n", text.lines().next().unwrap_or_default())
        };
        return Ok(sections().map(row).collect());
    };
    if let Some((code, text)) = sections().find(|(code, _)| *code == wanted) {
        return Ok(format!("# {code}\n\n{text}"));
    }
    let likeness = |code| strsim::jaro_winkler(code, wanted);
    let nearest =
        sections().map(|(code, _)| code).max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    match nearest.filter(|code| likeness(code) > 0.85) {
        Some(code) => bail!("there is no code `{wanted}`; did you mean `{code}`?"),
        None => bail!("there is no code `{wanted}`; `weft explain` lists them"),
    }
}

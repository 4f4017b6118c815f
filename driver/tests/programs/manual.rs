//! Makes cases of the manual's examples.

use std::fs;
use std::path::Path;

use anyhow::Result;

/// Writes a case into `cases/docs` for each `sml` or `pml` block of a page in `docs` whose next
/// block is marked `output`. It is named for the page and its place there.
pub fn extract_examples(docs: &Path, cases: &Path) -> Result<()> {
    let folder = cases.join("docs");
    fs::create_dir(&folder)?;
    for entry in fs::read_dir(docs)? {
        let page = entry?.path();
        let Some(name) = page.file_name().and_then(|name| name.to_str()?.strip_suffix(".md"))
        else {
            continue;
        };
        let text = fs::read_to_string(&page)?;
        let fenced = text.split("\n```").skip(1).step_by(2);
        let blocks: Vec<_> = fenced.filter_map(|block| block.split_once('\n')).collect();
        let examples = blocks.windows(2).filter_map(|pair| match *pair {
            [(language @ ("sml" | "pml"), code), ("output", output)] => {
                Some((language, code, output))
            }
            _ => None,
        });
        for ((language, code, output), number) in examples.zip(1..) {
            fs::write(folder.join(format!("{name}-{number}.{language}")), code)?;
            fs::write(folder.join(format!("{name}-{number}.ok")), format!("{output}\n"))?;
        }
    }
    Ok(())
}

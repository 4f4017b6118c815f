//! Feeds weft damaged copies of real programs. It may accept or reject each, but never crash or hang.

use crate::Failure;
use crate::command::{Outcome, limited};
use anyhow::{Result, ensure};
use fastrand::Rng;
use std::fs;
use std::path::{Path, PathBuf};

const SECONDS: u32 = 10;
const MEMORY: &str = "--data=4000000000";
pub const EXTENSIONS: &[&str] = &["sml", "pml", "mlb", "cps"];

/// Words that the samples seldom have.
const ODDITIES: &str = r##"( ) [ ] { } (* *) " #" \ \u12 \^ ... _ | => -> :> # ' '' '_a ~ 0w 0wx 0x 1e 1e999 0 ~0
    99999999999999999999999999 4294967296 A.B. op rec and as withtype abstype sharing where include eqtype infix infixr nonfix
    open local ref :: = true it _import _prim $( bas basis ann undefined unreachable é"##;

pub struct Fuzzer {
    weft: PathBuf,
    /// The files of each extension that has any.
    samples: Vec<Vec<PathBuf>>,
}

impl Fuzzer {
    pub fn new(weft: PathBuf, folders: &[PathBuf], extensions: &[&str]) -> Result<Fuzzer> {
        let mut files = Vec::new();
        folders.iter().try_for_each(|folder| list(folder, &mut files))?;
        files.sort();
        let with = |wanted: &&str| -> Vec<PathBuf> {
            let has_it = |file: &&PathBuf| file.extension().is_some_and(|own| own == *wanted);
            files.iter().filter(has_it).cloned().collect()
        };
        let samples: Vec<_> =
            extensions.iter().map(with).filter(|files| !files.is_empty()).collect();
        ensure!(!samples.is_empty(), "there are no programs in {folders:?}");
        Ok(Fuzzer { weft, samples })
    }

    pub fn check(&self, seed: u64) -> Result<Option<Failure>> {
        let mut rng = Rng::with_seed(seed);
        // Half are of the first kind, whose checker is the largest.
        let files = &self.samples[rng.usize(..self.samples.len()) * rng.usize(..2)];
        let [sample, donor] = [(); 2].map(|()| &files[rng.usize(..files.len())]);
        let text = mutate(&fs::read(sample)?, &fs::read(donor)?, &mut rng);

        // The files that a basis names must still be beside it.
        let (scratch, name) = (tempfile::tempdir()?, sample.file_name().expect("it is a file"));
        if sample.extension().is_some_and(|extension| extension == "mlb") {
            for entry in fs::read_dir(sample.parent().expect("it is in a folder"))? {
                let entry = entry?;
                if entry.file_name() != name {
                    let link = scratch.path().join(entry.file_name());
                    std::os::unix::fs::symlink(entry.path().canonicalize()?, link)?;
                }
            }
        }
        fs::write(scratch.path().join(name), &text)?;
        // A mutant that is accepted goes on through the optimiser. None is run.
        let mut command = limited(&self.weft, SECONDS, &[MEMORY]);
        command.current_dir(scratch.path()).arg("build").arg(name);
        command.args(["--default-ann", "allowFFI true", "--backend", "cranelift", "--verify"]);
        let outcome = Outcome::of(command.args(["--emit", "flat", "-o", "mutant.flat"]))?;
        let is_handled = outcome.status == 0 || outcome.status == 1 && !outcome.stderr.is_empty();
        Ok((!is_handled).then(|| Failure {
            file_name: name.display().to_string(),
            text,
            report: format!("A mutant of {} gives {outcome}", sample.display()),
        }))
    }
}

fn list(folder: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() { list(&path, files)? } else { files.push(path) }
    }
    Ok(())
}

fn is_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_'.".contains(&byte)
}

/// Names, numbers and other single bytes, each with the blanks that follow it.
fn words(text: &[u8]) -> Vec<&[u8]> {
    text.chunk_by(|&a, &b| b.is_ascii_whitespace() || is_name(a) && is_name(b)).collect()
}

fn mutate(sample: &[u8], donor: &[u8], rng: &mut Rng) -> Vec<u8> {
    let (mut text, donor) = (words(sample), words(donor));
    let oddities = words(ODDITIES.as_bytes());
    for _ in 0..[1, 1, 2, 5][rng.usize(..4)] {
        if text.is_empty() || donor.is_empty() {
            break;
        }
        let span = |rng: &mut Rng, length: usize| {
            let (start, longest) = (rng.usize(..length), [1, 3, 30][rng.usize(..3)]);
            start..length.min(start + rng.usize(1..=longest))
        };
        let here = span(rng, text.len());
        let start = here.start..here.start;
        let (place, new) = match rng.u32(..12) {
            0 => (here, Vec::new()),
            1 => (start, text[here].repeat([1, 2, 300][rng.usize(..3)])),
            2 => (here, donor[span(rng, donor.len())].to_vec()),
            3 => (start, vec![oddities[rng.usize(..oddities.len())]]),
            4 => (here.start..text.len(), vec![[&b" "[..], b"\0", b"\xff"][rng.usize(..3)]]),
            5 => (start, text[span(rng, text.len())].to_vec()),
            // One name or number for another, most often a near one, still parses and so reaches the checker.
            _ => {
                let reach = [20, 20, text.len()][rng.usize(..3)];
                let near = here.start.saturating_sub(reach)..text.len().min(here.start + reach);
                let is_number = rng.u32(..4) == 0;
                let is_alike = |&at: &usize| {
                    is_name(text[at][0])
                        && text[at][0].is_ascii_digit() == is_number
                        && !is_keyword(text[at])
                };
                let alike: Vec<usize> = near.filter(is_alike).collect();
                let (Some(&to), Some(&from)) = (rng.choice(&alike), rng.choice(&alike)) else {
                    continue;
                };
                (to..to + 1, vec![text[from], b" "])
            }
        };
        text.splice(place, new);
    }
    text.concat()
}

fn is_keyword(word: &[u8]) -> bool {
    const COMMONEST: &str = "val fun fn let in end if then else case of handle struct sig type and";
    COMMONEST.split(' ').any(|keyword| keyword.as_bytes() == word.trim_ascii_end())
}

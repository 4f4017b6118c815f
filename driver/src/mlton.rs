//! Rewrites a command line in MLton's spelling into weft's own, so that `make MLTON=weft` works.

use crate::target;
use anyhow::{Context, Result, bail};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use weft_flat::codegen::Arch;

/// Options that only tune MLton, or that weft has no use for. A name that ends in `-` is a family.
const IGNORED: &str = "align ar-script as-opt as-opt-quote bounce-rssa- chunk- chunkify closure-convert- codegen codegen- \
    const-prop- contify-into-main debug-runtime diag-pass disable-ann disable-pass drop-pass enable-ann enable-pass \
    error-threshhold expert gc-check globalize- gmp-link-opt ieee-fp indentation inline inline- keep keep-pass layout-width \
    limit-check-expect llvm- loop- mark-cards math-link-opt max-function-size native- opt-fuel opt-passes pi-style polyvariance \
    polyvariance- prefer-abs-paths prof-pass profile profile- runtime seed-rand show-types signal-check signal-check- \
    split-types-bool ssa-passes ssa2-passes stack-check-expect sxml-passes warn-ann warn-deprecated xml-passes zone-cut-depth";

/// Whether the first argument is a file or an option of MLton's, rather than a command of weft's.
pub fn is_its_spelling(first: &OsStr) -> bool {
    match first.as_bytes() {
        [b'-', b'-', ..] | [b'-', _] => false,
        [b'-' | b'@', ..] => true,
        _ => Path::new(first).extension().is_some(),
    }
}

#[derive(Default)]
struct Rewritten {
    /// Options of every command.
    source: Vec<OsString>,
    build: Vec<OsString>,
    files: Vec<OsString>,
    /// The command, if it is not `build`.
    stop: Option<&'static str>,
    target: Option<Arch>,
    /// `-target-link-opt` and its like: the system that each is for, the plain option, and its value.
    conditional: Vec<(OsString, String, OsString)>,
}

pub fn rewrite(mut args: impl Iterator<Item = OsString>) -> Result<Vec<OsString>> {
    // MLton's widths come first, so that the user's choice overrides them.
    let source = vec!["--default-type=int32".into(), "--default-type=word32".into()];
    let mut rewritten = Rewritten { source, ..Rewritten::default() };
    while let Some(arg) = args.next() {
        if arg == "@MLton" || arg == "@mpl" {
            // These tune the heap of MLton itself.
            args.find(|arg| arg == "--")
                .with_context(|| format!("{} needs a closing --", arg.display()))?;
        } else if let Some(name) = arg.to_str().and_then(|arg| arg.strip_prefix('-')) {
            let mut value = || args.next().with_context(|| format!("-{name} needs a value"));
            match name.strip_prefix("target-") {
                Some(plain) => rewritten.conditional.push((value()?, plain.into(), value()?)),
                None => rewritten.option(name, value()?)?,
            }
        } else {
            rewritten.files.push(arg);
        }
    }
    rewritten.finish()
}

fn joined(option: &str, value: impl AsRef<OsStr>) -> OsString {
    OsString::from_iter(["--".as_ref(), option.as_ref(), "=".as_ref(), value.as_ref()])
}

impl Rewritten {
    fn option(&mut self, name: &str, value: OsString) -> Result<()> {
        let text = value.to_string_lossy();
        match (name, &*text) {
            ("default-type", "char8" | "widechar32") | ("stop", "e") => {}
            ("type-check" | "debug", "false") | ("verbose", "0") | ("target", "self") => {}
            ("default-type" | "default-ann" | "mlb-path-var" | "const", _) => {
                self.source.push(joined(name, &value))
            }
            ("format" | "export-header" | "libname", _) => self.source.push(joined(name, &value)),
            ("mlb-path-map", _) => {
                let map = std::fs::read_to_string(&value)
                    .with_context(|| format!("cannot read {text}"))?;
                let lines = map
                    .trim_start_matches('\u{feff}')
                    .lines()
                    .filter(|line| !line.trim().is_empty());
                self.source.extend(lines.map(|line| joined("mlb-path-var", line)));
            }
            ("output" | "link-opt" | "link-opt-quote", _) => self.build.push(joined(name, &value)),
            // One call of the C compiler both compiles and links.
            ("cc-opt" | "cc-opt-quote", _) => {
                self.build.push(joined(&name.replacen("cc", "link", 1), &value))
            }
            ("cc", _) => self.build.push(joined("linker", &value)),
            ("target", _) => self.target = Some(target::parse(&text).map_err(anyhow::Error::msg)?),
            ("stop", "f") => self.stop = Some("files"),
            ("stop", "tc") => self.stop = Some("check"),
            ("stop", "o") => self.build.push("--emit=obj".into()),
            ("debug", "true") => self.build.push("-g".into()),
            ("type-check", "true") => self.build.push("--verify".into()),
            ("verbose", _) => self.source.push("--timings".into()),
            _ if is_ignored(name) => eprintln!("weft: note: -{name} has no effect here"),
            _ => bail!("weft does not have MLton's `-{name} {text}`; see `weft build --help`"),
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Vec<OsString>> {
        let arch = self.target.unwrap_or(target::HOST);
        let names = ["linux", target::names(arch).1];
        for (system, name, value) in std::mem::take(&mut self.conditional) {
            if system.to_string_lossy().to_lowercase().split('-').all(|part| names.contains(&part))
            {
                self.option(&name, value)?;
            }
        }
        let mut args = vec![OsString::from(self.stop.unwrap_or("build"))];
        args.extend(self.source);
        if self.stop.is_some() {
            self.files.truncate(1);
        } else {
            args.extend(self.build.into_iter().chain([joined("target", arch.triple())]));
        }
        Ok([args, self.files].concat())
    }
}

fn is_ignored(name: &str) -> bool {
    IGNORED
        .split_whitespace()
        .any(|known| if known.ends_with('-') { name.starts_with(known) } else { name == known })
}

//! Runs one program in every way, and compares each with the interpreter on the unoptimised program.

use crate::Failure;
use crate::command::{Outcome, limited};
use crate::generate::Program;
use crate::shrink::shrink;
use anyhow::Result;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fmt, fs};

/// A program that takes the interpreter longer is left out.
const REFERENCE_SECONDS: u32 = 3;
const SECONDS: u32 = 30;
/// A collection at every heap check takes time quadratic in the live data.
const STRESS_SECONDS: u32 = 1;

const UNOPTIMISED: &[&str] =
    &["-O0", "--skip-pass", "tidy", "--skip-pass", "spread", "--skip-pass", "shrink"];
const STRESS: Setting = &[("WEFT_STRESS", "1"), ("WEFT_WORKERS", "1")];
const SETTINGS: &[Setting] = &[
    &[("WEFT_WORKERS", "1")],
    &[("WEFT_NURSERY", "4K"), ("WEFT_WORKERS", "1")],
    &[("WEFT_NURSERY", "16K"), ("WEFT_WORKERS", "3")],
    STRESS,
];
const SEQUENTIAL_FORK_JOIN: &str = "structure ForkJoin = struct
  fun par (f, g) = (f (), g ())
  fun parfor grain (i, n) f = if i < n then (f i : unit; parfor grain (i + 1, n) f) else ()
end\n";

type Setting = &'static [(&'static str, &'static str)];

pub struct Comparison {
    pub weft: PathBuf,
    pub backends: Vec<String>,
    pub levels: Vec<u8>,
    /// An outside judge of the front end.
    pub mlton: Option<PathBuf>,
    /// How many smaller programs to try after a failure.
    pub shrink_steps: usize,
}

pub enum Verdict {
    Same,
    TooSlow,
    Differs(Failure),
}

#[derive(Clone, Copy, PartialEq)]
enum Way<'a> {
    Reference,
    Native { backend: &'a str, level: u8, setting: Setting },
    Mlton(&'a Path),
}

struct Difference<'a> {
    way: Way<'a>,
    expected: Option<Outcome>,
    actual: Outcome,
}

impl Comparison {
    pub fn check(&self, program: Program) -> Result<Verdict> {
        let scratch = tempfile::tempdir()?;
        let runner = Runner { weft: &self.weft, folder: scratch.path() };
        let mut ways = Vec::new();
        for (backend, &level) in
            self.backends.iter().flat_map(|name| self.levels.iter().map(move |level| (name, level)))
        {
            ways.extend(SETTINGS.iter().map(|setting| Way::Native { backend, level, setting }));
        }
        ways.extend(self.mlton.as_deref().map(Way::Mlton));
        let mut difference = match runner.compare(&program, &ways)? {
            None => return Ok(Verdict::Same),
            Some(found) if found.way == Way::Reference && found.actual.ran_out_of_time() => {
                return Ok(Verdict::TooSlow);
            }
            Some(found) => found,
        };
        let program = shrink(program, self.shrink_steps, |smaller| {
            let again = runner.compare(smaller, &[difference.way])?.filter(|again| {
                again.way == difference.way && again.actual.status == difference.actual.status
            });
            Ok(again.map(|again| difference = again).is_some())
        })?;
        let source = program.to_string();
        fs::write(runner.folder.join("case.sml"), &source)?;
        let Difference { way, expected, actual } = difference;
        let mut report = format!("{way} gives {actual}");
        if let Some(expected) = expected {
            report += &format!("{} gives {expected}", Way::Reference);
            if let Way::Native { level, .. } = way {
                report += &match runner.first_wrong_pass(level, &expected)? {
                    Some(pass) => format!("The first pass that differs is `{pass}`.\n"),
                    None => {
                        "Every pass agrees: see lowering, the back end and the runtime.\n".into()
                    }
                };
            }
        }
        Ok(Verdict::Differs(Failure { file_name: "case.sml".into(), text: source.into(), report }))
    }
}

struct Runner<'a> {
    weft: &'a Path,
    folder: &'a Path,
}

impl Runner<'_> {
    fn command(&self, program: &Path, seconds: u32) -> Command {
        let mut command = limited(program, seconds, &[]);
        command.current_dir(self.folder).env("WEFT_MAX_HEAP", "1G");
        command
    }

    fn weft(&self, seconds: u32, args: &[&[&str]]) -> Result<Outcome> {
        let mut command = self.command(self.weft, seconds);
        let annotations = ["allowFFI true", "redundantMatch ignore", "redundantRaise ignore"];
        command.args(args.concat()).args(annotations.map(|each| format!("--default-ann={each}")));
        Outcome::of(&mut command)
    }

    fn interpret(&self, file: &str, seconds: u32) -> Result<Outcome> {
        self.weft(seconds, &[&["run", file, "--backend", "interp"], UNOPTIMISED])
    }

    fn build(&self, way: Way) -> Result<Outcome> {
        match way {
            Way::Reference => unreachable!("it is interpreted"),
            Way::Native { backend, level, .. } => {
                let flags = ["--backend", backend, &format!("-O{level}")];
                self.weft(SECONDS, &[&["build", "case.sml", "--verify"], &flags])
            }
            Way::Mlton(mlton) => {
                let source = fs::read_to_string(self.folder.join("case.sml"))?;
                fs::write(
                    self.folder.join("judged.sml"),
                    SEQUENTIAL_FORK_JOIN.to_owned() + &source,
                )?;
                let types = ["-default-type", "int64", "-default-type", "word64"];
                let rest = ["-default-ann", "allowFFI true", "-output", "case", "judged.sml"];
                Outcome::of(self.command(mlton, 10 * SECONDS).args(types).args(rest))
            }
        }
    }

    /// The first of `ways` that fails or disagrees with the reference, or the reference if that fails.
    fn compare<'a>(&self, program: &Program, ways: &[Way<'a>]) -> Result<Option<Difference<'a>>> {
        fs::write(self.folder.join("case.sml"), program.to_string())?;
        let expected = self.interpret("case.sml", REFERENCE_SECONDS)?;
        if expected.status != 0 {
            return Ok(Some(Difference { way: Way::Reference, expected: None, actual: expected }));
        }
        let mut built = Way::Reference;
        for &way in ways {
            let (build, setting) = match way {
                Way::Reference => continue,
                Way::Native { backend, level, setting } => {
                    (Way::Native { backend, level, setting: &[] }, setting)
                }
                Way::Mlton(_) => (way, &[][..]),
            };
            if std::mem::replace(&mut built, build) != build {
                let actual = self.build(build)?;
                if actual.status != 0 {
                    return Ok(Some(Difference { way, expected: Some(expected), actual }));
                }
            }
            let seconds = if setting == STRESS { STRESS_SECONDS } else { REFERENCE_SECONDS };
            let mut run = self.command(&self.folder.join("case"), seconds);
            let actual = Outcome::of(run.envs(setting.iter().copied()))?;
            let agrees = match setting == STRESS && actual.ran_out_of_time() {
                true => expected.stdout.starts_with(&actual.stdout),
                false => actual.status == 0 && actual.stdout == expected.stdout,
            };
            if !agrees {
                return Ok(Some(Difference { way, expected: Some(expected), actual }));
            }
        }
        Ok(None)
    }

    /// Interprets the program after each pass in turn.
    fn first_wrong_pass(&self, level: u8, expected: &Outcome) -> Result<Option<String>> {
        let build = ["build", "case.sml", &format!("-O{level}"), "-o", "after.cps"];
        let timings = self.weft(SECONDS, &[&build, &["--emit", "cps", "--timings"]])?.stderr;
        let stages = timings.lines().filter_map(|line| line.split(' ').next());
        let passes: Vec<&str> =
            stages.skip_while(|&name| name != "tidy").take_while(|&name| name != "total").collect();
        for (index, pass) in passes.iter().enumerate() {
            let run = format!("{pass}:{}", passes[..=index].iter().filter(|&p| p == pass).count());
            let written = self.weft(SECONDS, &[&build, &["--emit-after", &run]])?;
            if written.status == 0
                && self.interpret("after.cps", SECONDS)?.stdout != expected.stdout
            {
                return Ok(Some(run));
            }
        }
        Ok(None)
    }
}

impl fmt::Display for Way<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Way::Reference => f.write_str("The interpreter"),
            Way::Mlton(_) => f.write_str("MLton"),
            Way::Native { backend, level, setting } => {
                write!(f, "--backend {backend} -O{level}")?;
                setting.iter().try_for_each(|(name, value)| write!(f, " {name}={value}"))
            }
        }
    }
}

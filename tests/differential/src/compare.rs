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
const SECONDS: u32 = 120;
/// A collection at every heap check takes time quadratic in the live data.
const STRESS_SECONDS: u32 = 1;

const OTHER_ARCHITECTURE: &str = if cfg!(target_arch = "aarch64") { "x86_64" } else { "aarch64" };

const UNOPTIMISED: &[&str] =
    &["-O0", "--skip-pass", "tidy", "--skip-pass", "spread", "--skip-pass", "shrink"];
const STRESS: Setting = &[("WEFT_STRESS", "1"), ("WEFT_WORKERS", "1")];
const SETTINGS: &[Setting] = &[
    &[("WEFT_WORKERS", "1")],
    &[("WEFT_NURSERY", "4K"), ("WEFT_WORKERS", "1")],
    &[("WEFT_NURSERY", "16K"), ("WEFT_WORKERS", "3")],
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
    /// Whether to build for the other architecture too, and run that under qemu.
    pub emulate: bool,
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
    /// The interpreter after every pass of this level, which compares the runs itself. It takes the brief text.
    EachPass(u8),
    Native(Build<'a>, Setting),
    Mlton(&'a Path),
}

#[derive(Clone, Copy, PartialEq)]
struct Build<'a> {
    backend: &'a str,
    level: u8,
    processor: Processor,
}

#[derive(Clone, Copy, PartialEq)]
enum Processor {
    /// The quickest to build for, as each vectorised loop has one version.
    This,
    Any,
    Emulated,
}

impl Build<'_> {
    fn flags(self) -> String {
        let Build { backend, level, processor } = self;
        match processor {
            Processor::This => format!("--backend {backend} -O{level} --cpu native"),
            Processor::Any => format!("--backend {backend} -O{level}"),
            Processor::Emulated => {
                format!("--backend {backend} -O{level} --target {OTHER_ARCHITECTURE}")
            }
        }
    }
}

struct Difference<'a> {
    way: Way<'a>,
    expected: Option<Outcome>,
    actual: Outcome,
}

impl Comparison {
    /// The builds take turns at the costly ways, by the value of `turn`.
    fn ways(&self, turn: u64) -> Vec<Way<'_>> {
        let mut ways = Vec::from_iter(self.levels.iter().max().copied().map(Way::EachPass));
        let at_each_level = |backend| {
            self.levels.iter().map(move |&level| Build {
                backend,
                level,
                processor: Processor::This,
            })
        };
        let builds: Vec<Build> =
            self.backends.iter().map(String::as_str).flat_map(at_each_level).collect();
        for (index, &build) in builds.iter().enumerate() {
            let has_turn = index == turn as usize % builds.len();
            let build = if has_turn { Build { processor: Processor::Any, ..build } } else { build };
            ways.extend(SETTINGS.iter().map(|setting| Way::Native(build, setting)));
            if has_turn {
                ways.push(Way::Native(build, STRESS));
                let emulated = Build { processor: Processor::Emulated, ..build };
                ways.extend(self.emulate.then_some(Way::Native(emulated, SETTINGS[2])));
            }
        }
        ways.extend(self.mlton.as_deref().map(Way::Mlton));
        ways
    }

    pub fn check(&self, program: Program, turn: u64) -> Result<Verdict> {
        let scratch = tempfile::tempdir()?;
        let runner = Runner { weft: &self.weft, folder: scratch.path() };
        let ways = self.ways(turn);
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
        let is_brief = matches!(difference.way, Way::EachPass(_));
        let source = if is_brief { program.brief() } else { program.to_string() };
        fs::write(runner.folder.join("case.sml"), &source)?;
        let Difference { way, expected, actual } = difference;
        let mut report = format!("{way} gives {actual}");
        if let Some(expected) = expected.filter(|_| !is_brief) {
            report += &format!("{} gives {expected}", Way::Reference);
        }
        if let Way::Native(Build { level, .. }, _) = way {
            report += &match runner.each_pass("case.sml", level)? {
                Outcome { status: 0, .. } => {
                    "Every pass agrees: see lowering, the back end and the runtime.\n".into()
                }
                outcome => outcome.stderr,
            };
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

    fn build(&self, way: Way) -> Result<Outcome> {
        match way {
            Way::Reference | Way::EachPass(_) => unreachable!("it is interpreted"),
            Way::Native(build, _) => {
                let flags = build.flags();
                self.weft(
                    SECONDS,
                    &[&["build", "case.sml", "--verify"], &Vec::from_iter(flags.split(' '))],
                )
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

    fn each_pass(&self, file: &str, level: u8) -> Result<Outcome> {
        let flags = ["--backend", "interp", "--each-pass", "--verify", &format!("-O{level}")];
        self.weft(SECONDS, &[&["run", file], &flags])
    }

    /// The executable must have been built, if there is one.
    fn run(&self, way: Way) -> Result<Outcome> {
        let (interpret, executable) =
            (["run", "case.sml", "--backend", "interp"], self.folder.join("case"));
        let mut command = match way {
            Way::Reference => return self.weft(REFERENCE_SECONDS, &[&interpret, UNOPTIMISED]),
            Way::EachPass(level) => return self.each_pass("brief.sml", level),
            Way::Native(Build { processor: Processor::Emulated, .. }, _) => {
                let mut qemu = self.command(format!("qemu-{OTHER_ARCHITECTURE}").as_ref(), SECONDS);
                qemu.arg("-L").arg(format!("/usr/{OTHER_ARCHITECTURE}-linux-gnu")).arg(executable);
                qemu
            }
            Way::Native(_, STRESS) => self.command(&executable, STRESS_SECONDS),
            _ => self.command(&executable, REFERENCE_SECONDS),
        };
        if let Way::Native(_, setting) = way {
            command.envs(setting.iter().copied());
        }
        Outcome::of(&mut command)
    }

    /// The first of `ways` that fails or disagrees with the reference, or the reference if that fails.
    fn compare<'a>(&self, program: &Program, ways: &[Way<'a>]) -> Result<Option<Difference<'a>>> {
        fs::write(self.folder.join("case.sml"), program.to_string())?;
        fs::write(self.folder.join("brief.sml"), program.brief())?;
        let expected = self.run(Way::Reference)?;
        if expected.status != 0 {
            return Ok(Some(Difference { way: Way::Reference, expected: None, actual: expected }));
        }
        let mut built = None;
        for &way in ways {
            let build = match way {
                Way::Reference | Way::EachPass(_) => None,
                Way::Native(build, _) => Some(Way::Native(build, &[])),
                Way::Mlton(_) => Some(way),
            };
            if let Some(build) = build.filter(|&build| built.replace(build) != Some(build)) {
                let actual = self.build(build)?;
                if actual.status != 0 {
                    return Ok(Some(Difference { way, expected: Some(expected), actual }));
                }
            }
            let actual = self.run(way)?;
            let agrees = match way {
                Way::EachPass(_) => actual.status == 0,
                Way::Native(_, STRESS) if actual.ran_out_of_time() => {
                    expected.stdout.starts_with(&actual.stdout)
                }
                _ => actual.status == 0 && actual.stdout == expected.stdout,
            };
            if !agrees {
                return Ok(Some(Difference { way, expected: Some(expected), actual }));
            }
        }
        Ok(None)
    }
}

impl fmt::Display for Way<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Way::Reference => f.write_str("The interpreter"),
            Way::EachPass(level) => write!(f, "--backend interp --each-pass -O{level}"),
            Way::Mlton(_) => f.write_str("MLton"),
            Way::Native(build, setting) => {
                f.write_str(&build.flags())?;
                setting.iter().try_for_each(|(name, value)| write!(f, " {name}={value}"))
            }
        }
    }
}

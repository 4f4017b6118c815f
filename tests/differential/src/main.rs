//! The long form of the generated and mutated tests.

use anyhow::Result;
use clap::{Args, Parser, Subcommand};
use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};
use weft_differential::{Comparison, Failure, Fuzzer, Program, Verdict};

#[derive(Parser)]
#[command(about)]
struct Cli {
    #[command(subcommand)]
    job: Job,
}

#[derive(Subcommand)]
enum Job {
    /// Run generated programs in every way, and compare their output
    Compare {
        #[command(flatten)]
        campaign: Campaign,
        #[arg(long, value_delimiter = ',', default_value = "cranelift,llvm")]
        backends: Vec<String>,
        #[arg(long, value_delimiter = ',', default_value = "0,1,2")]
        levels: Vec<u8>,
        /// Also compare with this MLton
        #[arg(long, value_name = "PROGRAM")]
        mlton: Option<PathBuf>,
        /// How many smaller programs to try after a failure
        #[arg(long, default_value_t = 1000)]
        shrink_steps: usize,
    },
    /// Compile damaged copies of the programs in some folders
    Mutate {
        #[command(flatten)]
        campaign: Campaign,
        #[arg(default_values = ["tests", "examples", "cps/src/text"])]
        folders: Vec<PathBuf>,
    },
    /// Print one generated program
    Show { seed: u64 },
}

#[derive(Args)]
struct Campaign {
    /// The compiler to test
    #[arg(long, value_name = "PROGRAM", default_value = "target/debug/weft")]
    weft: PathBuf,
    /// The first seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many programs to try
    #[arg(long, default_value_t = 20_000)]
    count: u64,
    /// Start no program after this long
    #[arg(long)]
    seconds: Option<u64>,
    /// Where to keep the programs that fail
    #[arg(long, value_name = "DIR", default_value = "target/failures")]
    failures: PathBuf,
}

const CASES: usize = 8;

fn main() -> Result<ExitCode> {
    match Cli::parse().job {
        Job::Show { seed } => {
            print!("{}", Program::generate(seed, CASES));
            Ok(ExitCode::SUCCESS)
        }
        Job::Compare { campaign, backends, levels, mlton, shrink_steps } => {
            let weft = campaign.weft.canonicalize()?;
            let comparison = Comparison { weft, backends, levels, mlton, shrink_steps };
            campaign.run(|seed| match comparison.check(Program::generate(seed, CASES))? {
                Verdict::Same => Ok(None),
                Verdict::TooSlow => {
                    println!("Seed {seed} is too slow to interpret, and was left out.");
                    Ok(None)
                }
                Verdict::Differs(failure) => Ok(Some(failure)),
            })
        }
        Job::Mutate { campaign, folders } => {
            let fuzzer = Fuzzer::new(campaign.weft.canonicalize()?, &folders)?;
            campaign.run(|seed| fuzzer.check(seed))
        }
    }
}

impl Campaign {
    fn run(&self, check: impl Fn(u64) -> Result<Option<Failure>>) -> Result<ExitCode> {
        let (start, limit) =
            (Instant::now(), self.seconds.map_or(Duration::MAX, Duration::from_secs));
        let (mut tried, mut failed) = (0, 0);
        for seed in (self.seed..)
            .take_while(|seed| seed - self.seed < self.count && start.elapsed() < limit)
        {
            tried += 1;
            if let Some(Failure { file_name, text, report }) = check(seed)? {
                failed += 1;
                let path = self.failures.join(format!("{seed}-{file_name}"));
                fs::create_dir_all(&self.failures)?;
                fs::write(&path, text)?;
                println!("{}: {report}", path.display());
            }
        }
        println!("{failed} of {tried} programs failed.");
        Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

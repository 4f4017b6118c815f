//! The long form of the generated and mutated tests.

use anyhow::Result;
use clap::{Args, Parser, Subcommand};
use std::num::NonZero;
use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{fs, thread};
use weft_differential::{Comparison, EXTENSIONS, Failure, Fuzzer, Program, Verdict, small_cases};

/// How many generated programs, and how many small ones, go into one executable.
const BATCH: u64 = 25;
const SMALL_BATCH: usize = 250;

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
        /// How many programs to try, 25 to a seed
        #[arg(long, default_value_t = 20_000)]
        count: u64,
        #[command(flatten)]
        campaign: Campaign,
        #[command(flatten)]
        ways: Ways,
    },
    /// Do the same with every program of a small core
    Enumerate {
        /// The most forms in a program
        #[arg(long, default_value_t = 4)]
        size: usize,
        #[command(flatten)]
        campaign: Campaign,
        #[command(flatten)]
        ways: Ways,
    },
    /// Compile damaged copies of the programs in some folders
    Mutate {
        /// How many to try [default: until the time is up]
        #[arg(long, required_unless_present = "seconds")]
        count: Option<u64>,
        /// Only files with this extension
        #[arg(long, value_parser = EXTENSIONS.to_vec())]
        kind: Option<String>,
        #[command(flatten)]
        campaign: Campaign,
        #[arg(default_values = ["tests", "examples", "cps/src/text"])]
        folders: Vec<PathBuf>,
    },
    /// Print the generated programs of one seed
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
    /// Start nothing after this long
    #[arg(long)]
    seconds: Option<u64>,
    /// How many to run at once [default: one for each core]
    #[arg(long)]
    jobs: Option<NonZero<usize>>,
    /// Where to keep the programs that fail
    #[arg(long, value_name = "DIR", default_value = "target/failures")]
    failures: PathBuf,
}

#[derive(Args)]
struct Ways {
    #[arg(long, value_delimiter = ',', default_value = "cranelift,llvm")]
    backends: Vec<String>,
    #[arg(long, value_delimiter = ',', default_value = "0,1,2")]
    levels: Vec<u8>,
    /// Also build for the other architecture, and run that under qemu
    #[arg(long)]
    emulate: bool,
    /// Also compare with this MLton
    #[arg(long, value_name = "PROGRAM")]
    mlton: Option<PathBuf>,
    /// How many smaller programs to try after a failure
    #[arg(long, default_value_t = 1000)]
    shrink_steps: usize,
}

/// What became of one seed.
struct Trial {
    programs: usize,
    failure: Option<Failure>,
}

#[derive(Default)]
struct Tally {
    programs: usize,
    failures: usize,
}

fn main() -> Result<ExitCode> {
    let generate = |seed| Program::generate(seed, BATCH as usize);
    match Cli::parse().job {
        Job::Show { seed } => {
            print!("{}", generate(seed));
            Ok(ExitCode::SUCCESS)
        }
        Job::Compare { count, campaign, ways } => {
            let comparison = ways.of(&campaign)?;
            let seeds = campaign.seed..campaign.seed + count.div_ceil(BATCH);
            campaign.run(seeds, |seed| compare(&comparison, generate(seed), seed))
        }
        Job::Enumerate { size, campaign, ways } => {
            let (comparison, cases) = (ways.of(&campaign)?, small_cases(size));
            let batches: Vec<_> = cases.chunks(SMALL_BATCH).collect();
            campaign.run(campaign.seed..batches.len() as u64, |seed| {
                compare(&comparison, Program { cases: batches[seed as usize].to_vec() }, seed)
            })
        }
        Job::Mutate { count, kind, campaign, folders } => {
            let extensions = kind.as_deref().map_or(EXTENSIONS.to_vec(), |kind| vec![kind]);
            let fuzzer = Fuzzer::new(campaign.weft.canonicalize()?, &folders, &extensions)?;
            let seeds = campaign.seed..count.map_or(u64::MAX, |count| campaign.seed + count);
            campaign.run(seeds, |seed| Ok(Trial { programs: 1, failure: fuzzer.check(seed)? }))
        }
    }
}

/// A batch that is too slow to interpret is split, until only the slow program is left out.
fn compare(comparison: &Comparison, program: Program, seed: u64) -> Result<Trial> {
    let (mut pending, mut programs) = (vec![program], 0);
    while let Some(mut batch) = pending.pop() {
        let count = batch.cases.len();
        match comparison.check(batch.clone(), seed)? {
            Verdict::Same => programs += count,
            Verdict::Differs(failure) => return Ok(Trial { programs, failure: Some(failure) }),
            Verdict::TooSlow if count == 1 => {
                println!("A program of seed {seed} is too slow to interpret, and was left out.")
            }
            Verdict::TooSlow => {
                pending.extend([Program { cases: batch.cases.split_off(count / 2) }, batch])
            }
        }
    }
    Ok(Trial { programs, failure: None })
}

impl Ways {
    fn of(self, campaign: &Campaign) -> Result<Comparison> {
        let Ways { backends, levels, emulate, mlton, shrink_steps } = self;
        let weft = campaign.weft.canonicalize()?;
        Ok(Comparison { weft, backends, levels, emulate, mlton, shrink_steps })
    }
}

impl Campaign {
    fn run(
        &self,
        seeds: Range<u64>,
        check: impl Fn(u64) -> Result<Trial> + Sync,
    ) -> Result<ExitCode> {
        let (start, limit) =
            (Instant::now(), self.seconds.map_or(Duration::MAX, Duration::from_secs));
        let seeds = Mutex::new(seeds.take_while(|_| start.elapsed() < limit));
        let next = || seeds.lock().expect("no job panics").next();
        let job = || -> Result<Tally> {
            let mut tally = Tally::default();
            while let Some(seed) = next() {
                let Trial { programs, failure } = check(seed)?;
                tally.programs += programs;
                tally.failures += usize::from(failure.is_some());
                failure.map(|failure| self.keep(seed, failure)).transpose()?;
            }
            Ok(tally)
        };
        let jobs = self.jobs.map_or_else(thread::available_parallelism, Ok)?;
        let tallies: Vec<Tally> = thread::scope(|scope| {
            let running: Vec<_> = (0..jobs.get()).map(|_| scope.spawn(job)).collect();
            running.into_iter().map(|job| job.join().expect("no job panics")).collect::<Result<_>>()
        })?;
        let programs: usize = tallies.iter().map(|tally| tally.programs).sum();
        let failures: usize = tallies.iter().map(|tally| tally.failures).sum();
        println!("{programs} programs tried, {failures} failures.");
        Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn keep(&self, seed: u64, Failure { file_name, text, report }: Failure) -> Result<()> {
        let path = self.failures.join(format!("{seed}-{file_name}"));
        fs::create_dir_all(&self.failures)?;
        fs::write(&path, text)?;
        println!("{}: {report}", path.display());
        Ok(())
    }
}

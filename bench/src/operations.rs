//! Compares programs that time their own operations, as those in `bench/basis` do.
//!
//! Each line of such a program's output is `NAME NANOSECONDS CHECKSUM`.

use crate::Options;
use crate::compiler::{Compiler, Kind};
use crate::measure::{Column, run_once};
use crate::suite::Program;
use anyhow::{Context, Result, ensure};
use std::collections::BTreeMap;
use std::fmt;

struct Operation {
    checksum: String,
    /// The best of the runs.
    nanoseconds: BTreeMap<Kind, f64>,
}

pub struct Table {
    baseline: Kind,
    others: Vec<Kind>,
    operations: BTreeMap<String, Operation>,
}

impl Table {
    pub fn measure(
        programs: &[Program],
        compilers: &[Compiler],
        baseline: Kind,
        options: &Options,
    ) -> Result<Table> {
        let others = compilers.iter().map(|c| c.kind).filter(|&kind| kind != baseline).collect();
        let mut table = Table { baseline, others, operations: BTreeMap::new() };
        for (index, program) in programs.iter().enumerate() {
            eprintln!("[{}/{}] {}", index + 1, programs.len(), program.name);
            table.add_program(program, compilers, options).with_context(|| program.name.clone())?;
        }
        for (name, operation) in &table.operations {
            ensure!(operation.nanoseconds.len() == compilers.len(), "some run left out {name}");
        }
        Ok(table)
    }

    fn add_program(
        &mut self,
        program: &Program,
        compilers: &[Compiler],
        options: &Options,
    ) -> Result<()> {
        let mut builds = Vec::new();
        for compiler in compilers {
            let (kind, scratch) = (compiler.kind, tempfile::tempdir()?);
            let built = compiler.build(program, options, scratch.path());
            builds.push((kind, built.with_context(|| kind.to_string())?, scratch));
        }
        for _ in 0..options.runs {
            for &(compiler, ref executable, _) in &builds {
                // With more, the CPU time would include that of workers looking for work.
                let column = Column { compiler, workers: compiler.has_workers().then_some(1) };
                run_once(program, executable, column, options)
                    .and_then(|(_, output)| output.lines().try_for_each(|l| self.add(compiler, l)))
                    .with_context(|| compiler.to_string())?;
            }
        }
        Ok(())
    }

    fn add(&mut self, compiler: Kind, line: &str) -> Result<()> {
        let fields = match line.split(' ').collect::<Vec<_>>()[..] {
            [name, time, checksum] => time.parse::<f64>().ok().map(|time| (name, time, checksum)),
            _ => None,
        };
        let (name, time, checksum) =
            fields.with_context(|| format!("`{line:.80}` is not `NAME NANOSECONDS CHECKSUM`"))?;
        let new = || Operation { checksum: checksum.to_owned(), nanoseconds: BTreeMap::new() };
        let operation = self.operations.entry(name.to_owned()).or_insert_with(new);
        let first = &operation.checksum;
        ensure!(first == checksum, "{name} has the checksum {checksum}, and first had {first}");
        let best = operation.nanoseconds.entry(compiler).or_insert(time);
        *best = best.min(time);
        Ok(())
    }

    fn ratio(&self, operation: &Operation, compiler: Kind) -> f64 {
        operation.nanoseconds[&self.baseline] / operation.nanoseconds[&compiler]
    }
}

/// Worst first, by the first compiler that is not the baseline.
impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = *self.others.first().unwrap_or(&self.baseline);
        let mut rows: Vec<_> = self.operations.iter().collect();
        rows.sort_by(|a, b| self.ratio(a.1, key).total_cmp(&self.ratio(b.1, key)));
        write!(f, "| Operation | {} (ns) |", self.baseline)?;
        self.others.iter().try_for_each(|kind| write!(f, " {kind} |"))?;
        writeln!(f, "\n|---|--:|{}", "--:|".repeat(self.others.len()))?;
        for (name, operation) in &rows {
            write!(f, "| `{name}` | {:.1} |", operation.nanoseconds[&self.baseline])?;
            for &kind in &self.others {
                write!(f, " {:.2}x |", self.ratio(operation, kind))?;
            }
            writeln!(f)?;
        }
        write!(f, "| **Geometric mean of {}** | |", rows.len())?;
        for &kind in &self.others {
            let sum: f64 = rows.iter().map(|row| self.ratio(row.1, kind).ln()).sum();
            write!(f, " **{:.2}x** |", (sum / rows.len() as f64).exp())?;
        }
        writeln!(f)
    }
}

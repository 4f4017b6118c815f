//! Turns measurements into ratios, means and Markdown tables.

use crate::Options;
use crate::compiler::Kind;
use crate::measure::{Column, Entry, Measured};
use serde::Serialize;
use std::collections::BTreeSet;
use std::fmt;

#[derive(Clone, Copy)]
pub struct Metric {
    title: &'static str,
    decimals: usize,
    of: fn(&Entry) -> Option<f64>,
}

pub const WALL: Metric =
    Metric { title: "wall time (s)", decimals: 3, of: |e| Some(e.median?.wall_seconds) };

const METRICS: [Metric; 5] = [
    WALL,
    Metric { title: "CPU time (s)", decimals: 3, of: |e| Some(e.median?.cpu_seconds) },
    Metric { title: "peak memory (MiB)", decimals: 0, of: |e| Some(e.median?.peak_mib) },
    Metric { title: "compile time (s)", decimals: 2, of: |e| Some(e.build?.wall_seconds) },
    Metric { title: "compile memory (MiB)", decimals: 0, of: |e| Some(e.build?.peak_mib) },
];

/// A geometric mean of ratios, over the programs that both columns have a figure for.
#[derive(Serialize)]
pub struct Mean {
    metric: &'static str,
    column: Column,
    against: Column,
    pub ratio: f64,
    programs: usize,
}

#[derive(Serialize)]
pub struct Report {
    pub baseline: Kind,
    runs: usize,
    pub columns: Vec<Column>,
    pub programs: Vec<Measured>,
    /// For every pair of columns.
    means: Vec<Mean>,
}

impl Measured {
    fn entry(&self, column: Column) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.column == column)
    }

    /// Above 1 when `column` uses less than `against` does.
    pub fn ratio(&self, metric: Metric, column: Column, against: Column) -> Option<f64> {
        let figure = |column| (metric.of)(self.entry(column)?).filter(|&figure| figure > 0.0);
        Some(figure(against)? / figure(column)?)
    }
}

impl Report {
    pub fn new(programs: Vec<Measured>, baseline: Kind, options: &Options) -> Report {
        let entries = programs.iter().flat_map(|program| &program.entries);
        let columns =
            entries.map(|entry| entry.column).collect::<BTreeSet<_>>().into_iter().collect();
        let mut report =
            Report { baseline, runs: options.runs, columns, programs, means: Vec::new() };
        let columns = &report.columns;
        let pairs = columns.iter().flat_map(|&a| columns.iter().map(move |&b| (a, b)));
        let means =
            pairs.filter(|(a, b)| a != b).flat_map(|(a, b)| METRICS.map(|m| report.mean(m, a, b)));
        report.means = means.flatten().collect();
        report
    }

    pub fn mean(&self, metric: Metric, column: Column, against: Column) -> Option<Mean> {
        let ratios =
            self.programs.iter().filter_map(|program| program.ratio(metric, column, against));
        let logs: Vec<_> = ratios.map(f64::ln).collect();
        let (programs, ratio) = (logs.len(), (logs.iter().sum::<f64>() / logs.len() as f64).exp());
        (programs > 0).then_some(Mean { metric: metric.title, column, against, ratio, programs })
    }

    /// The baseline's column that `column` is compared with: the one with as many workers, or else its first.
    pub fn against(&self, column: Column) -> Option<Column> {
        let baselines =
            self.columns.iter().copied().filter(|other| other.compiler == self.baseline);
        let nearest = baselines.min_by_key(|other| other.workers != column.workers);
        nearest.filter(|&other| other != column)
    }

    pub fn failures(&self) -> impl Iterator<Item = (&str, &Entry)> {
        let entries =
            self.programs.iter().flat_map(|p| p.entries.iter().map(|entry| (&*p.name, entry)));
        entries.filter(|(_, entry)| entry.failure.is_some())
    }

    fn cell(&self, metric: Metric, program: &Measured, column: Column) -> String {
        let entry = program.entry(column);
        let Some(figure) = entry.and_then(metric.of) else {
            return if entry.is_some_and(|entry| entry.failure.is_some()) { "failed" } else { "-" }
                .to_owned();
        };
        let ratio = self.against(column).and_then(|against| program.ratio(metric, column, against));
        let ratio = ratio.map(|ratio| format!(" ({ratio:.2}x)")).unwrap_or_default();
        format!("{figure:.*}{ratio}", metric.decimals)
    }

    fn table(&self, metric: Metric, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = |head: &str, cell: &dyn Fn(Column) -> String| -> Vec<String> {
            let cells = self.columns.iter().map(|&column| cell(column));
            std::iter::once(head.replace('|', "\\|")).chain(cells).collect()
        };
        let mut rows = vec![row(metric.title, &|column| column.to_string())];
        rows.extend(
            self.programs.iter().map(|p| row(&p.name, &|column| self.cell(metric, p, column))),
        );
        rows.push(row("geometric mean", &|column| {
            let mean = self.against(column).and_then(|against| self.mean(metric, column, against));
            mean.map(|mean| format!("{:.2}x of {}", mean.ratio, mean.programs)).unwrap_or_default()
        }));
        let widest =
            |index: usize| rows.iter().map(|row| row[index].chars().count()).fold(3, usize::max);
        let widths: Vec<_> = (0..=self.columns.len()).map(widest).collect();
        let rule = |(index, width): (usize, &usize)| {
            "-".repeat(width - 1) + if index == 0 { "-" } else { ":" }
        };
        rows.insert(1, widths.iter().enumerate().map(rule).collect());
        for row in rows {
            write!(f, "| {:1$} |", row[0], widths[0])?;
            row.iter()
                .zip(&widths)
                .skip(1)
                .try_for_each(|(cell, &width)| write!(f, " {cell:>width$} |"))?;
            writeln!(f)?;
        }
        writeln!(f)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Report { baseline, runs, .. } = self;
        writeln!(
            f,
            "Medians of {runs} runs. A ratio is {baseline}'s figure over the column's, so higher is better.\n"
        )?;
        let entries = || self.programs.iter().flat_map(|program| &program.entries);
        for metric in
            METRICS.into_iter().filter(|metric| entries().any(|e| (metric.of)(e).is_some()))
        {
            self.table(metric, f)?;
        }
        for Mean { metric, column, against, ratio, programs } in &self.means {
            let comparable = against.compiler == column.compiler
                || against.workers.is_none_or(|_| against.workers == column.workers);
            if *metric == WALL.title && column.compiler.is_weft() && against < column && comparable
            {
                writeln!(
                    f,
                    "- {column} is {ratio:.2}x as fast as {against} on {programs} programs"
                )?;
            }
        }
        self.failures().try_for_each(|(name, Entry { column, failure, .. })| {
            writeln!(
                f,
                "- FAILED {name} under {column}: {}",
                failure.as_deref().unwrap_or_default()
            )
        })
    }
}

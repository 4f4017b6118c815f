//! A profile as a table, as folded stacks and as a flame graph.

use super::samples::{Function, Samples, Stacks};
use anyhow::Result;
use inferno::flamegraph;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// Percentages of the whole.
#[derive(Clone, Copy, Default)]
struct Share {
    own: f64,
    with_callees: f64,
}

fn total(stacks: &Stacks) -> u64 {
    stacks.values().sum()
}

fn shares(stacks: &Stacks, functions: usize) -> Vec<Share> {
    let (mut shares, whole) = (vec![Share::default(); functions], total(stacks).max(1) as f64);
    for (stack, &weight) in stacks {
        let percent = 100.0 * weight as f64 / whole;
        stack.last().inspect(|&&leaf| shares[leaf].own += percent);
        BTreeSet::from_iter(stack)
            .into_iter()
            .for_each(|&function| shares[function].with_callees += percent);
    }
    shares
}

fn seconds(seconds: f64) -> String {
    if seconds < 1.0 { format!("{:.1} ms", seconds * 1e3) } else { format!("{seconds:.2} s") }
}

fn size(bytes: u64) -> String {
    let step = (bytes.max(1).ilog2() / 10).clamp(1, 4);
    format!(
        "{:.1} {}",
        bytes as f64 / (1u64 << (10 * step)) as f64,
        ["KiB", "MiB", "GiB", "TiB"][step as usize - 1]
    )
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The `rows` functions that matter most, in order of their own time.
pub fn table(samples: &Samples, rows: usize) -> String {
    let [time, allocation] =
        [&samples.time, &samples.allocation].map(|stacks| shares(stacks, samples.labels.len()));
    let mut text = format!(
        "\n{} of processor time in {} on {}; {} allocated\n",
        seconds(total(&samples.time) as f64 / 1e6),
        counted(samples.count, "sample"),
        counted(samples.workers.len().max(1), "worker"),
        size(total(&samples.allocation)),
    );
    if let Some((work, span)) = samples.work_and_span {
        text += &parallelism(work as f64 / 1e9, span.max(1) as f64 / 1e9);
    }
    let columns = |at: Function| {
        [time[at].own, allocation[at].own, time[at].with_callees, allocation[at].with_callees]
    };
    let mut shown: Vec<Function> = (0..samples.labels.len())
        .filter(|&at| columns(at).iter().any(|&share| share >= 0.05))
        .collect();
    let weight = |at: Function| [time[at].own.max(allocation[at].own), time[at].with_callees];
    shown.sort_by(|&a, &b| weight(b).partial_cmp(&weight(a)).expect("shares are numbers"));
    shown.truncate(rows);
    shown.sort_by(|&a, &b| columns(b).partial_cmp(&columns(a)).expect("shares are numbers"));
    text += "\n      time          allocation\n   self   total    self   total  function\n";
    for at in shown {
        let cells = [time[at], allocation[at]]
            .map(|share| format!("{:6.1}% {:6.1}%", share.own, share.with_callees));
        text += &format!("{}  {}\n", cells.join(" "), samples.labels[at]);
    }
    text + "\n"
}

/// The speed-ups are those that any greedy scheduler reaches: it takes at most work / workers + span.
fn parallelism(work: f64, span: f64) -> String {
    let speed_up = |workers: u32| {
        let time = (work - span) / f64::from(workers) + span;
        format!("{:.1}x on {workers}", work / time)
    };
    format!(
        "work {}, span {}, parallelism {:.1}\nthat allows a speed-up of {} workers\n",
        seconds(work),
        seconds(span),
        work / span,
        [2, 4, 8, 16, 64].map(speed_up).join(", ")
    )
}

/// A line for each stack: its functions, outermost first, and its weight. A recursion is cut back to its first call.
pub fn folded(labels: &[String], stacks: &Stacks) -> String {
    let mut lines = BTreeMap::<String, u64>::new();
    for (stack, weight) in stacks {
        let (mut kept, mut depths) = (Vec::new(), HashMap::new());
        for &function in stack {
            let earlier =
                depths.get(&function).filter(|&&depth| kept.get(depth) == Some(&function));
            kept.truncate(earlier.copied().unwrap_or(kept.len()));
            depths.insert(function, kept.len());
            kept.push(function);
        }
        let names: Vec<&str> = kept.iter().map(|&function| &*labels[function]).collect();
        *lines.entry(names.join(";")).or_default() += weight;
    }
    lines
        .iter()
        .filter(|line| *line.1 > 0)
        .map(|(names, weight)| format!("{names} {weight}\n"))
        .collect()
}

pub fn flame_graph(folded: &str, title: String, unit: &str) -> Result<Vec<u8>> {
    let mut options = flamegraph::Options::default();
    (options.title, options.count_name) = (title.replace(char::is_control, "?"), unit.to_owned());
    options.deterministic = true;
    options.text_truncate_direction = flamegraph::TextTruncateDirection::Right;
    let (mut svg, lines) = (Vec::new(), if folded.is_empty() { "(no samples) 1" } else { folded });
    flamegraph::from_lines(&mut options, lines.lines(), &mut svg)?;
    Ok(svg)
}
